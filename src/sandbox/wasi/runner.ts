import { Worker } from 'node:worker_threads'
import { GloveboxError, messageOf } from '../../errors.ts'
import { packageFile } from '../../install.ts'
import { LONGEST_TIMER_MS } from '../../time.ts'
import { Clerk } from './files/clerk.ts'
import type { Finished, FromWorker, Job, Question } from './protocol.ts'
import type { Stdio } from './stdio.ts'
import type { WasmModule } from './webassembly.ts'

export interface Task {
  job: Job & { module: WasmModule }
  stdio: Stdio | undefined
  signal: AbortSignal | undefined
  resolve(finished: Finished): void
  reject(error: unknown): void
}

export interface RunnerEvents {
  /** It can take a task. */
  idle(runner: Runner): void
  gone(runner: Runner, error: unknown): void
}

/** One worker thread. It is thrown away after any run that does not end by itself. */
export class Runner {
  isReady = false
  readonly #answered = new Int32Array(new SharedArrayBuffer(4))
  readonly #clerk = new Clerk()
  readonly #worker: Worker
  readonly #events: RunnerEvents
  #module: WasmModule | undefined
  #task: (Task & { release(): void }) | undefined
  #isGone = false

  constructor(events: RunnerEvents) {
    this.#events = events
    this.#worker = new Worker(packageFile('dist/wasi.worker.js'), {
      workerData: this.#answered,
      env: {},
      execArgv: [],
      // Node then closes the files of a worker that is stopped part-way.
      trackUnmanagedFds: true,
      resourceLimits: { maxOldGenerationSizeMb: 256 },
    })
    this.#worker.on('message', (message: FromWorker) => this.#hear(message))
    this.#worker.on('error', (cause) => {
      this.stop(new GloveboxError('ERR_SANDBOX_UNAVAILABLE', 'The sandbox failed.', { cause, hint: messageOf(cause) }))
    })
    this.#worker.unref()
  }

  start(task: Task): void {
    const { job, signal } = task
    const { timeMs } = job.limits
    const late = () =>
      this.stop(new GloveboxError('ERR_SANDBOX_LIMIT', `The program was stopped at its time limit of ${timeMs} ms.`))
    const cancel = () => this.stop(signal?.reason)
    // The timer is also what keeps the process alive while a program runs.
    const timer = setTimeout(late, Math.min(timeMs, LONGEST_TIMER_MS))
    signal?.addEventListener('abort', cancel)
    const release = () => {
      clearTimeout(timer)
      signal?.removeEventListener('abort', cancel)
      this.#task = undefined
    }
    this.#task = { release, ...task }
    this.#worker.postMessage(job.module === this.#module ? { ...job, module: undefined } : job)
    this.#module = job.module
  }

  /** Its task fails only once the thread has ended, so that nothing is written after the caller hears of it. */
  stop(error?: unknown): void {
    if (this.#isGone) return
    this.#isGone = true
    const task = this.#task
    task?.release()
    this.#clerk.dismiss()
    void this.#worker.terminate().finally(() => task?.reject(error))
    this.#events.gone(this, error)
  }

  #hear(message: FromWorker): void {
    if (this.#isGone) return
    const task = this.#task
    if (message.type === 'output') task?.stdio?.output(message.stream, message.bytes)
    else if (message.type === 'question') this.#answer(message.question).catch((error) => this.stop(error))
    // A stack that overflows inside a call can skip the closing of a file, which ending the thread makes up for.
    else if (message.type === 'stopped') this.stop(new GloveboxError(message.code, message.message, message))
    else {
      this.isReady = true
      task?.release()
      if (message.type === 'finished') task?.resolve(message)
      this.#events.idle(this)
    }
  }

  async #answer([name, argument]: Question): Promise<void> {
    const stdio = this.#task?.stdio
    const answer =
      name === 'errand' ? this.#clerk.run(argument) : name === 'input' ? stdio?.input(argument) : stdio?.drained()
    this.#worker.postMessage(await answer)
    Atomics.store(this.#answered, 0, 1)
    Atomics.notify(this.#answered, 0)
  }
}
