const MARK_BYTES = 12
const BLOCK_MARKS = 4096

/**
 * The start of each hash in one chain. A witness may name a receipt that was read long before it, and this
 * checks it in one pass for 12 MB a million receipts.
 */
export class Trail {
  readonly #first: number
  readonly #blocks: Buffer[] = []
  /** The chain's last receipt so far. */
  seq: number
  hash = ''

  constructor(firstSeq: number) {
    this.#first = firstSeq
    this.seq = firstSeq - 1
  }

  push(hash: string): void {
    this.hash = hash
    this.#mark(++this.seq).write(hash, 'hex')
  }

  /** Whether the chain reaches `seq` and has that hash there. What was pruned can no longer disagree. */
  holds(seq: number, hash: string): boolean {
    return seq < this.#first || (seq <= this.seq && hash.startsWith(this.#mark(seq).toString('hex')))
  }

  #mark(seq: number): Buffer {
    const index = seq - this.#first
    const block = Math.floor(index / BLOCK_MARKS)
    this.#blocks[block] ??= Buffer.alloc(BLOCK_MARKS * MARK_BYTES)
    const start = (index % BLOCK_MARKS) * MARK_BYTES
    return this.#blocks[block].subarray(start, start + MARK_BYTES)
  }
}
