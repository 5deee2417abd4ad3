// `glovebox/sandbox`: WASI programs, behind a session's guard or on their own. Arguments are checked here, at the door.
import { resolve } from 'node:path'
import { LIMIT_NAMES } from '../../sandbox/wasi/limits.ts'
import { Program } from '../../sandbox/wasi/program.ts'
import { type RunOptions, runProgram as run } from '../../sandbox/wasi/run.ts'
import { aBoolean, aFunction, anAmount, aString, kind, listOf, objectWith } from '../../usage.ts'
import { callSandboxed as call } from './call.ts'

export type { Grant } from '../../sandbox/wasi/files/reach.ts'
export type { SandboxedResult, SandboxOptions } from './call.ts'
export { grantOf } from './grants.ts'
export { Program }

const signal = kind('an AbortSignal', (value) => value instanceof AbortSignal)
const aProgram = kind('what Program.load gives', (value) => value instanceof Program)
const aPath = kind(
  'an absolute path, as grantOf gives',
  (value) => typeof value === 'string' && resolve(value) === value,
)

const runOptions = objectWith({
  args: listOf(aString),
  input: kind('a string or a Uint8Array', (value) => value instanceof Uint8Array),
  limits: objectWith(Object.fromEntries(LIMIT_NAMES.map((name) => [name, anAmount]))),
  signal,
})

const aSession = objectWith({ decide: aFunction }, 'decide')
const aCall = objectWith({ tool: aString }, 'tool')
const folders = listOf(objectWith({ path: aPath, writable: aBoolean }, 'path'))
const callOptions = objectWith({ home: aString, cwd: aString, folders, signal })

/** Runs a fresh instance of a program, with no files, network or environment. Throws if it crashes or passes a limit. */
export async function runProgram(
  program: Program,
  options: Omit<RunOptions, 'input'> & { input?: string | Uint8Array | undefined } = {},
): ReturnType<typeof run> {
  const given = typeof options?.input === 'string' ? { ...options, input: Buffer.from(options.input) } : options
  aProgram(program, 'program')
  runOptions(given, 'options')
  return run(program, given as RunOptions)
}

/** Has the guard decide a call of a sandboxed tool, runs it if it is allowed, and admits its result. */
export const callSandboxed: typeof call = async (session, asked, options = {}) => {
  aSession(session, 'session')
  aCall(asked, 'call')
  callOptions(options, 'options')
  return call(session, asked, options)
}
