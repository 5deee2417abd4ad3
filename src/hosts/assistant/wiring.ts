import { existsSync, rmSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { parseConfig } from '../../config/parse.ts'
import { FILE_TOOLS } from '../../effects/labels/glovebox.ts'
import { locate } from '../../effects/paths.ts'
import { GloveboxError } from '../../errors.ts'
import type { TokenOffice } from '../../guard/api.ts'
import { openGuard } from '../../guard/guard.ts'
import { loadToken, saveToken } from '../../guard/token-file.ts'
import { packageFile } from '../../install.ts'
import { ANY_HOST } from '../../tokens/constraint.ts'
import { grantOf } from '../sandboxed/grants.ts'
import type { Surroundings, Target, Wiring } from '../setup/host.ts'
import { addTo, json, takeFrom } from '../setup/syntax.ts'
import type { AssistantName } from './protocol.ts'

const TOKEN_DAYS = 90

const tokenFile = ({ home }: Surroundings, host: AssistantName): string => join(home, `${host}.token`)

/** How the host starts the sandboxed tools. Under the host's name, their calls join the plugin's sessions. */
export const serverEntry = (target: Target, host: AssistantName) => ({
  command: process.execPath,
  args: [packageFile('dist/glovebox.cjs'), 'mcp', '--agent', host, '--token', tokenFile(target, host)],
  env: { GLOVEBOX_HOME: target.home },
})

export const isOurServer = (entry: unknown): boolean =>
  /glovebox\.cjs","mcp","--agent"/.test(JSON.stringify(entry) ?? '')

export function checkFlags({ sandboxed, read = [], write = [], undo }: Target): void {
  if (undo) return
  const hasFolders = read.length + write.length > 0
  if (hasFolders && !sandboxed) throw new GloveboxError('ERR_USAGE', '--read and --write need --sandboxed.')
  if (sandboxed && !hasFolders) {
    throw new GloveboxError('ERR_USAGE', '--sandboxed needs a folder.', {
      hint: 'Give --read DIR, --write DIR or both.',
    })
  }
  for (const folder of [...read, ...write]) grantOf(folder, false)
}

/** The guard's own config: the owner, pinned prompts, and those of the host's files that lie in no usual place. */
export function configWiring(target: Target, owner: string[], hostFiles: string[]): Wiring {
  const { home, userHome, cwd, pin = [] } = target
  const nowhere = { workspace: [], guard: [], scratch: [], external: [], outbound: [], userHome, cwd }
  const unprotected = hostFiles.filter((file) => locate(file, nowhere).zone !== 'guard')
  return {
    file: join(home, 'config.json'),
    wire(text) {
      const lists = Object.entries({ owner, schedules: pin, protect: unprotected })
      const wired = lists.reduce((rest, [key, items]) => addTo(json, rest, [key], items), text)
      parseConfig(json.valueAt(wired, []))
      return wired
    },
    // The owner and the pins may serve another host too.
    unwire: (text) => takeFrom(json, text, ['protect'], unprotected),
    isShared: true,
  }
}

async function withTokens<T>({ home }: Surroundings, work: (tokens: TokenOffice) => Promise<T>): Promise<T> {
  const guard = await openGuard({ home })
  try {
    return await work(guard.operator.tokens)
  } finally {
    await guard.close()
  }
}

/** When the host's token expires. Throws if the guard would not accept it. */
export const tokenExpiry = (where: Surroundings, host: AssistantName): Promise<number> =>
  withTokens(where, async (tokens) => (await tokens.verify(await loadToken(tokenFile(where, host))))[0]?.expiresAt ?? 0)

/** Each setup ends the host's earlier token, and a sandboxed one issues the next. */
export function tokenStep(target: Target, host: AssistantName, undo: boolean) {
  const file = tokenFile(target, host)
  const [read = [], write = []] = [target.read, target.write].map((list) => list?.map((it) => resolve(target.cwd, it)))
  const issues = !undo && target.sandboxed === true
  if (!issues && !(undo && existsSync(file))) return undefined
  const reach = [...read.map((folder) => `read ${folder}`), ...write.map((folder) => `change ${folder}`)].join(', ')
  return {
    summary: issues ? `Issue ${file}, for ${TOKEN_DAYS} days: ${reach}, fetch from the web.` : `Revoke ${file}.`,
    run: () =>
      withTokens(target, async (tokens) => {
        const terms = { tools: [...FILE_TOOLS, 'web_fetch'], read, write, hosts: [ANY_HOST], depth: 0 }
        const next = issues && (await tokens.issue({ ...terms, seconds: TOKEN_DAYS * 86_400 }))
        // A file that holds no token has nothing to revoke.
        const earlier = await loadToken(file).catch(() => undefined)
        if (earlier) await tokens.revoke(earlier, 'setup')
        rmSync(file, { force: true })
        if (next) await saveToken(file, next)
      }),
  }
}
