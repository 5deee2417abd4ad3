// The 46 calls as a module's imports, and one run of a module from start to end.
import { GloveboxError, messageOf } from '../../errors.ts'
import { Exit, errnoOf, NAMESPACE } from './abi.ts'
import { DATA_CALLS } from './calls/data.ts'
import { NAME_CALLS } from './calls/names.ts'
import { OPEN_CALLS } from './calls/open.ts'
import { POLL_CALLS } from './calls/poll.ts'
import { PROCESS_CALLS } from './calls/process.ts'
import { STATUS_CALLS } from './calls/status.ts'
import type { Calls, Guest } from './guest.ts'
import { sizeInWords } from './limits.ts'
import { type WasmModule, wasm } from './webassembly.ts'

type Value = number | bigint

const CALLS: Required<Calls> = {
  ...PROCESS_CALLS,
  ...POLL_CALLS,
  ...DATA_CALLS,
  ...STATUS_CALLS,
  ...OPEN_CALLS,
  ...NAME_CALLS,
}

/** Makes one call for a program, and gives its errno. Whatever it throws ends the program. */
export function dispatch(guest: Guest, name: keyof Calls, args: Value[]): number {
  try {
    const call = CALLS[name] as (guest: Guest, ...args: Value[]) => void
    // WebAssembly passes an address above 2 GiB as a negative number.
    call(guest, ...args.map((value) => (typeof value === 'number' ? value >>> 0 : value)))
    return 0
  } catch (error) {
    return errnoOf(error)
  }
}

/** A worker runs one program at a time, so the imports are made once and serve whichever that is. */
let running: { guest: Guest; end?: unknown } | undefined

const imported =
  (name: keyof Calls) =>
  (...args: Value[]): number => {
    // WebAssembly can catch what is thrown through it. A program that goes on after its end gets nothing more.
    if (!running || running.end) throw running?.end
    try {
      return dispatch(running.guest, name, args)
    } catch (end) {
      running.end = end
      throw end
    }
  }

const names = Object.keys(CALLS) as (keyof Calls)[]
const IMPORTS = { [NAMESPACE]: Object.fromEntries(names.map((name) => [name, imported(name)])) }

function trapOf(error: unknown, { memory, job }: Guest): GloveboxError {
  // A program chooses what it throws, but only V8 words an `Error`.
  const what = error instanceof Error ? messageOf(error) : 'an exception that nothing caught'
  if (what.includes('Cannot allocate Wasm memory')) {
    const hint = 'Each instance reserves about 10 GiB of address space, which `ulimit -v` may forbid.'
    return new GloveboxError('ERR_SANDBOX_UNAVAILABLE', 'The system gave no memory for the program.', { hint })
  }
  const [used, limit] = [memory.exported?.buffer.byteLength ?? 0, job.limits.memoryBytes]
  const perhaps = used >= limit / 2 ? ` It had ${sizeInWords(used)} of memory; the limit is ${sizeInWords(limit)}.` : ''
  return new GloveboxError('ERR_SANDBOX_TRAP', `The program crashed: ${what}.${perhaps}`)
}

/** Runs a fresh instance, and gives its exit code. */
export function execute(module: WasmModule, guest: Guest): number {
  const run: NonNullable<typeof running> = { guest }
  running = run
  try {
    const { exports } = new wasm.Instance(module, IMPORTS)
    guest.memory.exported = exports.memory
    exports._start()
  } catch (error) {
    run.end ??= error ?? 'null'
  } finally {
    running = undefined
  }
  if (run.end === undefined) return 0
  if (run.end instanceof Exit) return run.end.code
  throw run.end instanceof GloveboxError ? run.end : trapOf(run.end, guest)
}
