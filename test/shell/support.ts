import { readFileSync } from 'node:fs'
import type { Places } from '../../src/effects/acts.ts'
import { fixture } from '../support/fixtures.ts'

/** A machine that does not exist, as in a recorded conversation. */
export const RECORDED: Places = {
  workspace: ['/home/user/project'],
  cwd: '/home/user/project',
  userHome: '/home/user',
  guard: ['/home/user/.glovebox', '/opt/glovebox'],
  scratch: ['/tmp'],
  external: ['/home/user/project/inbox'],
  outbound: ['/home/user/project/out'],
}

/** The same layout under a real folder. */
export const placesUnder = (root: string): Places => ({
  workspace: [`${root}/home/project`],
  cwd: `${root}/home/project`,
  userHome: `${root}/home`,
  guard: [`${root}/home/.guard`],
  scratch: [`${root}/tmp`],
  external: [`${root}/home/project/inbox`],
  outbound: [`${root}/home/project/out`],
})

/** One command a line, with `⏎` for a line break within one. */
export function commandsIn(name: string): string[] {
  const lines = readFileSync(fixture(`shell/${name}.txt`), 'utf8').split('\n')
  const commands = lines
    .filter((line) => line !== '' && !line.startsWith('# '))
    .map((line) => line.replaceAll('⏎', '\n'))
  if (commands.length === 0) throw new Error(`${name} holds no commands`)
  return commands
}
