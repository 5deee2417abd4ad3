/** The styles of a page ask for more work than its size can justify. */
export class TooComplex extends Error {}

/** Counts steps of work that a page could otherwise multiply, such as rules times elements. */
export class Budget {
  #left: number

  constructor(steps: number) {
    this.#left = steps
  }

  spend(steps: number): void {
    this.#left -= steps
    if (this.#left < 0) throw new TooComplex()
  }
}
