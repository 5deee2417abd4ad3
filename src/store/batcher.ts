import { setImmediate as nextTurn } from 'node:timers/promises'

/** Bounds how long one batch holds the event loop. */
const MAX_BATCH = 256

interface Waiting<Task, Result> {
  task: Task
  resolve(result: Result): void
  reject(error: unknown): void
}

/** Does all of `tasks` at once, and gives the way to look up each one's result. */
type Run<Task, Result> = (tasks: Task[]) => Promise<(task: Task, index: number) => Result>

/**
 * Gathers the tasks of one turn of the event loop, or those that arrive during a batch, so that they share one
 * round trip and one sync of the disk. No timer is involved: a lone task runs at the end of its own turn.
 *
 * INVARIANT: a task never joins a batch that has begun, so a read sees every write acknowledged before it.
 */
export class Batcher<Task, Result> {
  readonly #run: Run<Task, Result>
  readonly #waiting: Waiting<Task, Result>[] = []
  #draining: Promise<void> | undefined

  constructor(run: Run<Task, Result>) {
    this.#run = run
  }

  submit(task: Task): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ task, resolve, reject })
      this.#draining ??= this.#drain()
    })
  }

  /** Resolves when nothing is left to do. */
  async settled(): Promise<void> {
    await this.#draining
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0) {
      await nextTurn()
      const batch = this.#waiting.splice(0, MAX_BATCH)
      try {
        const resultOf = await this.#run(batch.map(({ task }) => task))
        for (const [index, { task, resolve }] of batch.entries()) resolve(resultOf(task, index))
      } catch (error) {
        // Those behind it go too. Or each batch in turn would wait out a database that has stopped answering.
        for (const { reject } of [...batch, ...this.#waiting.splice(0)]) reject(error)
      }
    }
    this.#draining = undefined
  }
}
