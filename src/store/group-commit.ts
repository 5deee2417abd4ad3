import { setImmediate as nextTurn } from 'node:timers/promises'

/** Keeps one statement's values well below the limits of both databases. */
const MAX_GROUP = 128

interface Waiting<Write> {
  write: Write
  resolve(taken: boolean): void
  reject(error: unknown): void
}

/**
 * Gathers the writes of one turn of the event loop, or those that arrive during a commit, so that they share one
 * sync of the disk. No timer is involved: a lone write is committed at the end of its own turn.
 */
export class GroupCommit<Write> {
  readonly #commit: (writes: Write[]) => Promise<ReadonlySet<Write>>
  readonly #waiting: Waiting<Write>[] = []
  #draining: Promise<void> | undefined

  /** `commit` makes a group durable, and returns those of its writes that took effect. */
  constructor(commit: (writes: Write[]) => Promise<ReadonlySet<Write>>) {
    this.#commit = commit
  }

  submit(write: Write): Promise<boolean> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ write, resolve, reject })
      this.#draining ??= this.#drain()
    })
  }

  /** Resolves when nothing is left to commit. */
  async settled(): Promise<void> {
    await this.#draining
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0) {
      await nextTurn()
      const group = this.#waiting.splice(0, MAX_GROUP)
      try {
        const taken = await this.#commit(group.map(({ write }) => write))
        for (const { write, resolve } of group) resolve(taken.has(write))
      } catch (error) {
        for (const { reject } of group) reject(error)
      }
    }
    this.#draining = undefined
  }
}
