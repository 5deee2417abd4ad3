/** The styles of a page ask for more work than its size can justify. */
export class TooComplex extends Error {}

/** Counts steps of work that a page could otherwise multiply, such as rules times elements. */
export class Budget {
  #left: number
  #room: number

  /** `room` is for what styles make and keep, in units of the memory that one element takes. */
  constructor(steps: number, room = Number.POSITIVE_INFINITY) {
    this.#left = steps
    this.#room = room
  }

  keep(units: number): void {
    this.#room -= units
    if (this.#room < 0) throw new TooComplex()
  }

  spend(steps: number): void {
    this.#left -= steps
    if (this.#left < 0) throw new TooComplex()
  }
}
