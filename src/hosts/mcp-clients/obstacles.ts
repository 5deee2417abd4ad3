import { existsSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import type { GloveboxError } from '../../errors.ts'
import { isRecord, recordOf } from '../../json.ts'
import { remoteServer } from '../mcp/links/remote.ts'
import * as errors from '../mcp/links/remote-errors.ts'
import { listTools } from '../mcp/list-tools.ts'
import { type Entry, hasVariable } from './entry.ts'

type Fields = Entry['fields']

const BRIDGE = 'Give it as the command `npx mcp-remote URL`, which can be wrapped.'
const SIGNS_IN = `It signs in through the client, which a gateway cannot do. ${BRIDGE}`
const OLD_TRANSPORT = `It does not speak Streamable HTTP. ${BRIDGE}`
const PROBE_SECONDS = 5

const isText = (value: unknown): value is string => typeof value === 'string' && value !== ''

/** Cursor splits `"command": "npx -y server"` into words. A path with a space in it is one word. */
function holdsArguments(command: string): boolean {
  const [first = '', ...rest] = command.trim().split(/\s+/)
  if (rest.length === 0) return false
  return isAbsolute(first) ? existsSync(first) && !existsSync(command) : !/[\\/$]/.test(first)
}

/** Entries that would stop working behind a gateway, each with the way out. */
const OBSTACLES: [applies: (fields: Fields) => unknown, why: string][] = [
  [({ command, url }) => isText(command) === isText(url), 'It needs either a "command" or a "url".'],
  [({ args = [] }) => !Array.isArray(args), 'Its "args" is not a list.'],
  [({ env = {}, headers = {} }) => !isRecord(env) || !isRecord(headers), 'Its "env" or "headers" is not an object.'],
  [({ url, args }) => url && args, 'It has "args" beside a "url". Remove them.'],
  [({ command }) => isText(command) && holdsArguments(command), 'Its "command" holds arguments. Move them to "args".'],
  [
    ({ command }) => process.platform === 'win32' && /^(?:npx|npm|pnpm|yarn)$|\.(?:cmd|bat)$/i.test(String(command)),
    'Its command is a batch file. Start it with `cmd /c`.',
  ],
  [({ sandboxEnabled }) => sandboxEnabled, "A gateway cannot reach the guard from inside VS Code's sandbox."],
  [({ oauth, auth, headersHelper }) => oauth || auth || headersHelper, SIGNS_IN],
  [({ url, type }) => url && type !== undefined && !/^(?:streamable-?)?http$/i.test(String(type)), OLD_TRANSPORT],
  [({ url, type }) => type === undefined && /\/sse\/?(?:\?|$)/.test(String(url)), OLD_TRANSPORT],
  [({ url }) => isText(url) && !/^(?:https?:\/\/|\$\{)/i.test(url), 'Its "url" is neither http nor https.'],
  [({ url }) => isText(url) && !hasVariable(url) && !URL.canParse(url), 'Its "url" is not valid.'],
]

/** A config does not show that the client signs in with OAuth, or falls back to the old transport. Only the server can. */
async function askServer({ url, headers }: Fields): Promise<string | undefined> {
  const given = recordOf(headers) as Record<string, string>
  const hasCredential = Object.keys(given).some((name) => /auth|key|token|secret/i.test(name))
  if (!isText(url) || hasCredential || hasVariable([url, headers])) return undefined
  // One that is down for now would be down without the gateway too, and doctor tries it again.
  const hint = await listTools(remoteServer(new URL(url), given), PROBE_SECONDS).catch(
    (error: GloveboxError) => error.hint,
  )
  return hint === errors.SIGN_IN ? SIGNS_IN : hint === errors.OLD_TRANSPORT ? OLD_TRANSPORT : undefined
}

/** Why the entry alone shows that it cannot be wrapped, if it does. */
export const plainObstacle = ({ fields }: Entry): string | undefined =>
  OBSTACLES.find(([applies]) => applies(fields))?.[1]

export const obstacleTo = async (entry: Entry): Promise<string | undefined> =>
  plainObstacle(entry) ?? askServer(entry.fields)
