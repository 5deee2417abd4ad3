import { availableParallelism } from 'node:os'
import { GloveboxError } from '../../errors.ts'
import { Runner, type Task } from './runner.ts'

/** While programs keep ending, more workers than cores would only each compile the same code again. */
const BUSY_RUNNERS = Math.min(Math.max(2, availableParallelism()), 16)
/** For when the line stands still, since programs may be asleep or waiting for the disk. */
const MAX_RUNNERS = Math.max(4, BUSY_RUNNERS)
const STALL_MS = 100
const MAX_WAITING = 10_000
const KEPT_IDLE = 2
const IDLE_MS = 30_000

/** Workers for programs. They start on demand, and never keep the process alive while idle. */
export class Pool {
  readonly #all = new Set<Runner>()
  readonly #idle: Runner[] = []
  readonly #waiting: Task[] = []
  /** It also holds the process while tasks wait for a worker to start. */
  readonly #timer = setInterval(() => this.#retire(), IDLE_MS).unref()
  /** Runs from when the first in line came to be so. */
  readonly #stall = setTimeout(() => this.#waiting.length > 0 && this.#growTo(MAX_RUNNERS), STALL_MS).unref()
  #submitted = 0

  submit(task: Task): void {
    if (this.#waiting.length >= MAX_WAITING) throw new GloveboxError('ERR_BUSY', 'The sandbox is at its capacity.')
    this.#submitted++
    if (this.#waiting.push(task) === 1) this.#stall.refresh()
    this.#assign()
  }

  #assign(): void {
    while (this.#idle.length > 0 && this.#waiting.length > 0) {
      const task = this.#waiting.shift()
      this.#stall.refresh()
      if (task?.signal?.aborted) task.reject(task.signal.reason)
      else if (task) this.#idle.pop()?.start(task)
    }
    if (this.#waiting.length > 0) this.#timer.ref()
    else this.#timer.unref()
    // A worker takes as long to start as hundreds of calls, so one stands by. A command that runs once needs none.
    const wantsOne = this.#waiting.length > 0 || (this.#submitted > 1 && this.#idle.length === 0)
    if (wantsOne) this.#growTo(BUSY_RUNNERS)
  }

  /** Adds one worker, unless one is starting. */
  #growTo(most: number): void {
    if (this.#all.size >= most || [...this.#all].some(({ isReady }) => !isReady)) return
    const idle = (runner: Runner) => {
      this.#idle.push(runner)
      this.#assign()
    }
    const gone = (runner: Runner, error: unknown) => {
      this.#all.delete(runner)
      if (this.#idle.includes(runner)) this.#idle.splice(this.#idle.indexOf(runner), 1)
      if (runner.isReady) return this.#assign()
      // One that could not start is not tried again until there is new work.
      if (this.#all.size === 0) for (const task of this.#waiting.splice(0)) task.reject(error)
      this.#timer.unref()
    }
    this.#all.add(new Runner({ idle, gone }))
  }

  #retire(): void {
    for (const runner of this.#idle.slice(0, -KEPT_IDLE)) runner.stop()
  }
}
