import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { resolveHome } from '../../home.ts'
import { isRecord } from '../../json.ts'
import { toWire } from '../../server/protocol.ts'
import { serviceSocket } from '../../server/system.ts'
import { blocked, type Client, HOST_TIMEOUT, type Output, permission, specific } from './events.ts'
import { withheldResult } from './shapes.ts'
import { tryShortcut } from './shortcut.ts'

// This runs for every tool call, so it loads next to nothing. It passes the event to the server, which translates it.

type Event = Record<string, unknown>

const PATIENCE_MS = (HOST_TIMEOUT - 20) * 1000

/** Claude Code reads this status as "block", and shows the model what is on stderr. */
const BLOCK = 2

/** What no hook can keep from the model: a failed call's text, and the past of a fork. */
const slipsThrough = ({ hook_event_name: name, source }: Event): boolean =>
  name === 'PostToolUseFailure' || (name === 'SessionStart' && source === 'fork')

function failClosed(event: Event, why: string): Output {
  const name = String(event.hook_event_name)
  if (name === 'PreToolUse' || name === 'PreSkillShellCommand')
    return permission(name, 'deny', `${why} The call was refused.`)
  if (name === 'UserPromptSubmit' || name === 'ConfigChange') return blocked(why)
  if (name !== 'PostToolUse') return undefined
  const text = `${why} The result was withheld.`
  return specific(name, { updatedToolOutput: withheldResult(String(event.tool_name), event.tool_response, text) })
}

async function consult(event: Event, home: string, missed: boolean, version?: string): Promise<Output> {
  const { CLAUDE_PROJECT_DIR: project, CLAUDE_CONFIG_DIR: configDir, CLAUDE_ENV_FILE: envFile } = process.env
  const client = {
    home,
    userHome: homedir(),
    ...(project && { project }),
    ...(configDir && { configDir }),
    ...(envFile && { envFile }),
    ...(missed && { missed: 'yes' }),
  } satisfies Client
  const params = { host: 'claude-code' as const, event, client }
  const socket = serviceSocket() ?? join(home, 'agent.sock')
  const quick = version !== undefined && (await tryShortcut(socket, { method: 'hook', params, version }, PATIENCE_MS))
  if (quick) return (quick.result ?? undefined) as Output
  const { Link } = await import('../../server/link.ts')
  // `performance.now()` counts from the start of the process.
  const patience = { repeatable: true, timeoutMs: Math.max(1, PATIENCE_MS - performance.now()) }
  return ((await new Link({ home }).request('hook', params, patience)) ?? undefined) as Output
}

async function answer(event: Event, home: string, version?: string): Promise<Output> {
  const missedFile = join(home, 'claude-code', 'missed', encodeURIComponent(`${event.session_id}.`))
  try {
    const missed = existsSync(missedFile)
    const output = await consult(event, home, missed, version)
    if (missed) rmSync(missedFile, { force: true })
    return output
  } catch (error) {
    if (slipsThrough(event)) {
      mkdirSync(dirname(missedFile), { recursive: true, mode: 0o700 })
      writeFileSync(missedFile, '')
    }
    // A person sees `systemMessage`, and the model does not.
    const { message, hint } = toWire(error)
    return { ...failClosed(event, `Glovebox: ${message}`), systemMessage: `Glovebox: ${message} ${hint ?? ''}`.trim() }
  }
}

function readEvent(): Event {
  const event: unknown = JSON.parse(readFileSync(0, 'utf8').trimStart())
  if (isRecord(event) && typeof event.hook_event_name === 'string') return event
  throw new TypeError('not an event')
}

/** Answers the event on stdin. Given the package's `version`, it need not load the code that finds it. */
export async function runHook(home?: string, version?: string): Promise<void> {
  try {
    const output = await answer(readEvent(), resolveHome(home), version)
    if (output) process.stdout.write(`${JSON.stringify(output)}\n`)
  } catch {
    process.stderr.write('Glovebox could not read this hook event, so it is refused.\n')
    process.exitCode = BLOCK
  }
}
