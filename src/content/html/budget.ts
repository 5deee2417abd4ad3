/** The styles of a page ask for more work or memory than its size can justify. */
export class TooComplex extends Error {}

/** The bytes of heap that each thing takes until the page is written out. `bench/growth.ts heap` checks the sum. */
export const BYTES = {
  element: 340,
  attribute: 60,
  run: 290,
  inlineBox: 300,
  box: 800,
  paint: 300,
  neighbour: 160,
  style: 1800,
  setting: 150,
  token: 110,
  computedToken: 250,
  sheetCharacter: 30,
  selector: 600,
  layer: 700,
  /** An entry in a map or a set. */
  entry: 100,
}

/** Counts the steps of work and the bytes of memory that a page could otherwise multiply, as in rules times elements. */
export class Budget {
  #steps: number
  #bytes: number

  constructor(steps = Number.POSITIVE_INFINITY, bytes = Number.POSITIVE_INFINITY) {
    this.#steps = steps
    this.#bytes = bytes
  }

  keep(bytes: number): void {
    this.#bytes -= bytes
    if (this.#bytes < 0) throw new TooComplex()
  }

  spend(steps: number): void {
    this.#steps -= steps
    if (this.#steps < 0) throw new TooComplex()
  }
}
