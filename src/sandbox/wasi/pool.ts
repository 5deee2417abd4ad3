import { availableParallelism } from 'node:os'
import { GloveboxError } from '../../errors.ts'
import { Runner, type Task } from './runner.ts'

/** More than the cores, since a program may be asleep or waiting for the disk. */
const MAX_RUNNERS = Math.min(Math.max(4, availableParallelism()), 16)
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
  #submitted = 0

  submit(task: Task): void {
    if (this.#waiting.length >= MAX_WAITING) throw new GloveboxError('ERR_BUSY', 'The sandbox is at its capacity.')
    this.#submitted++
    this.#waiting.push(task)
    this.#assign()
  }

  #assign(): void {
    while (this.#idle.length > 0 && this.#waiting.length > 0) {
      const task = this.#waiting.shift()
      if (task?.signal?.aborted) task.reject(task.signal.reason)
      else if (task) this.#idle.pop()?.start(task)
    }
    if (this.#waiting.length > 0) this.#timer.ref()
    else this.#timer.unref()
    // A worker takes as long to start as hundreds of calls, so one stands by. A command that runs once needs none.
    const wantsOne = this.#waiting.length > 0 || (this.#submitted > 1 && this.#idle.length === 0)
    if (wantsOne && this.#all.size < MAX_RUNNERS && [...this.#all].every(({ isReady }) => isReady)) this.#add()
  }

  #add(): void {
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
