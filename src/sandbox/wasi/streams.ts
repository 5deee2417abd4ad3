import { Exit, fail } from './abi.ts'
import { lengthOf } from './memory.ts'
import { type Line, packed } from './protocol.ts'

/** A program may run this far ahead of whoever reads its output. */
const AHEAD_WRITES = 64
const AHEAD_BYTES = 256 * 1024

/** What a shell reports for a native program that writes on after its reader has gone. */
const BROKEN_PIPE = 141

export class Input {
  readonly #line: Line
  #rest: Uint8Array
  #ended: boolean

  /** Without `all`, input comes over the line as it is wanted. */
  constructor(line: Line, all: Uint8Array | undefined) {
    this.#line = line
    this.#rest = all ?? new Uint8Array()
    this.#ended = all !== undefined
  }

  get available(): number {
    return this.#rest.length
  }

  /** Whether a read would now return at once, after waiting this long for it to. */
  isReady(waitMs: number): boolean {
    if (this.#rest.length === 0 && !this.#ended) {
      const next = this.#line.ask('input', waitMs)
      if (next) this.#rest = next
      this.#ended = next === null
    }
    return this.#rest.length > 0 || this.#ended
  }

  read(vectors: Buffer[], blocks: boolean): number {
    if (vectors.length > 0 && !this.isReady(blocks ? Infinity : 0)) fail('EAGAIN')
    const before = this.#rest.length
    for (const vector of vectors) {
      vector.set(this.#rest.subarray(0, vector.length))
      this.#rest = this.#rest.subarray(vector.length)
    }
    return before - this.#rest.length
  }
}

export interface Output {
  write(vectors: Uint8Array[]): void
  /** What was kept. */
  taken(): Uint8Array
}

/** One buffer that doubles, since a list of pieces would cost a hundred bytes for each one-byte write. */
export function keptOutput(): Output {
  let kept = new Uint8Array()
  let length = 0
  return {
    write(vectors) {
      const needed = length + lengthOf(vectors)
      if (needed > kept.length) {
        const larger = new Uint8Array(Math.max(needed, 2 * kept.length))
        larger.set(kept)
        kept = larger
      }
      for (const vector of vectors) {
        kept.set(vector, length)
        length += vector.length
      }
    },
    taken: () => kept.subarray(0, length),
  }
}

export function streamedOutput(line: Line, stream: 'stdout' | 'stderr'): Output {
  let [writes, bytes, isOpen] = [0, 0, true]
  return {
    write(vectors) {
      if (!isOpen) throw new Exit(BROKEN_PIPE)
      line.tell({ type: 'output', stream, bytes: packed(vectors) })
      bytes += lengthOf(vectors)
      if (++writes < AHEAD_WRITES && bytes < AHEAD_BYTES) return
      ;[writes, bytes, isOpen] = [0, 0, line.ask('drained')]
    },
    taken: () => new Uint8Array(),
  }
}
