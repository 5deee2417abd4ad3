import { availableParallelism } from 'node:os'
import { Worker } from 'node:worker_threads'
import { packageFile } from '../../install.ts'
import type { Message } from './messages.ts'

export type Problem = NonNullable<Extract<Message, { kind: 'end' }>['problem']> | 'slow' | 'large'

const HEAP_MB = 512
/** A heap limit does not count buffers, and a few kilobytes of nested Flate streams inflate to gigabytes. */
const MOST_GROWTH_BYTES = 2 ** 30
const WATCH_MS = 50
/** Loading the parser takes longer than reading most files, so one worker waits this long for the next. */
const IDLE_MS = 30_000

let idle: { worker: Worker; timer: NodeJS.Timeout } | undefined
let free = availableParallelism()
const waiting: (() => void)[] = []

function take(): Worker {
  const { worker, timer } = idle ?? {}
  idle = undefined
  clearTimeout(timer)
  return (
    worker ??
    new Worker(packageFile('dist/pdf.worker.js'), {
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
    }).on('error', function (this: Worker) {
      if (idle?.worker === this) idle = undefined
    })
  )
}

function release(worker: Worker): void {
  if (idle) return void worker.terminate()
  worker.unref()
  idle = { worker, timer: setTimeout(() => take().terminate(), IDLE_MS).unref() }
}

function run(worker: Worker, bytes: Uint8Array, ms: number, accept: (message: Message) => boolean) {
  return new Promise<Problem | undefined>((resolve, reject) => {
    const [started, before] = [performance.now(), process.memoryUsage.rss()]
    const finish = (problem: Problem | undefined | Error, reusable = false) => {
      clearInterval(watch)
      worker.off('message', onMessage).off('error', onError)
      if (reusable) release(worker)
      else void worker.terminate()
      if (problem instanceof Error) reject(problem)
      else resolve(problem)
    }
    const watch = setInterval(
      () => {
        if (performance.now() - started > ms) finish('slow')
        else if (process.memoryUsage.rss() - before > MOST_GROWTH_BYTES) finish('large')
      },
      Math.min(ms, WATCH_MS),
    )
    const onMessage = (message: Message) => {
      if (message.kind === 'end') finish(message.problem, true)
      else if (!accept(message)) finish('large')
    }
    const onError = (error: NodeJS.ErrnoException) =>
      finish(
        /MODULE_NOT_FOUND/.test(error.code ?? '')
          ? error
          : error.code === 'ERR_WORKER_OUT_OF_MEMORY'
            ? 'large'
            : 'damaged',
      )
    // A copy is handed over, since a Buffer may share its memory and the caller still owns it.
    const copy = new Uint8Array(bytes)
    worker.on('message', onMessage).on('error', onError).postMessage(copy, [copy.buffer])
  })
}

/**
 * Parses a PDF on another thread, which is stopped at the deadline, at the memory limit, or when `accept` says that it
 * has had enough. Gives what kept it from reading to the end, if anything did.
 */
export async function parseInWorker(bytes: Uint8Array, ms: number, accept: (message: Message) => boolean) {
  if (free > 0) free--
  else await new Promise<void>((turn) => waiting.push(turn))
  try {
    return await run(take(), bytes, ms, accept)
  } finally {
    const next = waiting.shift()
    if (next) next()
    else free++
  }
}
