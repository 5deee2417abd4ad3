/** Runs the tasks of each key one at a time, in the order in which they came. */
export class Turns {
  readonly #last = new Map<string, Promise<unknown>>()

  isBusy(key: string): boolean {
    return this.#last.has(key)
  }

  take<Value>(key: string, task: () => Promise<Value>): Promise<Value> {
    const result = this.#last.get(key)?.then(task) ?? task()
    const leave = () => this.#last.get(key) === turn && this.#last.delete(key)
    const turn: Promise<unknown> = result.then(leave, leave)
    this.#last.set(key, turn)
    return result
  }

  /** Resolves once every task so far has ended. */
  async settled(): Promise<void> {
    await Promise.all(this.#last.values())
  }
}
