import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { stopKeepers } from '../../confine/support.ts'
import { BIN } from '../../support/cli.ts'
import { tempDir } from '../../support/temp.ts'
import { cleanEnvironment } from './host.ts'

type Files = Parameters<typeof tempDir>[0]

/** A person with a fresh home folder. Whatever the guard starts for them is stopped when the test ends. */
export function newUser(files: Files = {}, config: object = {}) {
  const home = tempDir({ '.glovebox/config.json': { detector: 'none', ...config }, ...files })
  const guardHome = join(home, '.glovebox')
  function glovebox(args: string[], { cwd = home, input = '', env = {}, program = BIN } = {}) {
    const options = { cwd, input, env: { ...cleanEnvironment(home), ...env }, encoding: 'utf8' as const }
    const { stdout, stderr, status: code } = spawnSync(process.execPath, [program, ...args], options)
    return { stdout, stderr, code }
  }
  onTestFinished(async () => {
    await stopKeepers(guardHome)
    glovebox(['stop'])
  })
  return { home, guardHome, glovebox }
}

export type User = ReturnType<typeof newUser>

export function guarded(user: User): User {
  const { code, stderr } = user.glovebox(['setup', 'claude-code', '--yes'])
  if (code !== 0) throw new Error(stderr)
  return user
}

/** Claude Code's settings, with the user's own permission rules. */
export const settings = (permissions: object) => ({
  '.claude/settings.json': { skipWebFetchPreflight: true, permissions: { defaultMode: 'acceptEdits', ...permissions } },
})
