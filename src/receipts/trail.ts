const MARK_BYTES = 12
const BLOCK_MARKS = 4096

/**
 * The start of each hash in one chain. A witness may name a receipt that was read long before it, and this
 * checks it in one pass for 12 MB a million receipts.
 */
export class Trail {
  readonly #first: number
  readonly #blocks: Buffer[] = []
  /** The whole hashes of the receipts that were asked for in advance. */
  readonly #whole: Map<number, string>
  /** The chain's last receipt so far. */
  seq: number
  hash = ''

  constructor(firstSeq: number, watched: readonly number[]) {
    this.#whole = new Map(watched.map((seq) => [seq, '']))
    this.#first = firstSeq
    this.seq = firstSeq - 1
  }

  push(hash: string): void {
    this.hash = hash
    this.#mark(++this.seq).write(hash, 'hex')
    if (this.#whole.has(this.seq)) this.#whole.set(this.seq, hash)
  }

  /** Whether the chain reaches `seq` and has that hash there. What was pruned can no longer disagree. */
  holds(seq: number, hash: string): boolean {
    if (seq < this.#first) return true
    return seq <= this.seq && hash.startsWith(this.#whole.get(seq) ?? this.#mark(seq).toString('hex'))
  }

  #mark(seq: number): Buffer {
    const index = seq - this.#first
    const block = Math.floor(index / BLOCK_MARKS)
    this.#blocks[block] ??= Buffer.alloc(BLOCK_MARKS * MARK_BYTES)
    const start = (index % BLOCK_MARKS) * MARK_BYTES
    return this.#blocks[block].subarray(start, start + MARK_BYTES)
  }
}
