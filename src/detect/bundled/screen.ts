import type { Linear, Weights } from './weights.ts'

/** The tokens from `start` up to `end`. */
export interface Span {
  start: number
  end: number
}

/** Windows scored in one pass, which bounds the working memory. */
const BATCH = 128
/** The kernels give at least this many outputs. */
const LANES = 8
const NO_TOKEN = -1

/** The first stage, as in training/screen.py: a convolution over tokens that picks the windows worth reading. */
export class Screen {
  readonly #weights: Weights
  /** A window is `blocks` blocks of `block` tokens, and one starts at every block. */
  readonly #block: number
  readonly #blocks: number
  readonly #layers: Record<'hidden' | 'out', Linear>
  readonly #ids: Int32Array
  readonly #a: Float32Array
  readonly #b: Float32Array

  constructor(weights: Weights) {
    this.#weights = weights
    this.#block = weights.setting('block')
    this.#blocks = weights.setting('blocks')
    this.#layers = { hidden: weights.linear('hidden'), out: weights.linear('out') }
    const blocks = BATCH + this.#blocks
    const widest = Math.max(weights.tensor('filters.weight').rows, weights.tensor('hidden.weight').rows)
    this.#ids = weights.reserve(Int32Array, blocks * this.#block)
    this.#a = weights.reserve(Float32Array, blocks * widest)
    this.#b = weights.reserve(Float32Array, blocks * widest)
  }

  /** A logit for each window. */
  logits(ids: Int32Array): Float32Array {
    const logits = new Float32Array(Math.max(1, Math.ceil(ids.length / this.#block) - this.#blocks + 1))
    for (let first = 0; first < logits.length; first += BATCH) {
      this.#score(ids, first * this.#block, logits.subarray(first, first + BATCH))
    }
    return logits
  }

  /** Stretches of `length` tokens that cover every window `raise` or more over the threshold, the most suspect first. */
  pick(ids: Int32Array, length: number, raise = 0): (Span & { logit: number })[] {
    const logits = this.logits(ids)
    const threshold = this.#weights.setting('threshold') + raise
    const suspects: { window: number; logit: number }[] = []
    logits.forEach((logit, window) => {
      if (logit >= threshold) suspects.push({ window, logit })
    })
    const size = this.#block * this.#blocks
    const covered = new Set<number>()
    return suspects
      .sort((a, b) => b.logit - a.logit)
      .flatMap(({ window, logit }) => {
        if (covered.has(window)) return []
        const start = Math.max(0, Math.min(window * this.#block + (size - length) / 2, ids.length - length))
        const end = Math.min(start + length, ids.length)
        // A window that sticks out by a block at most has been seen.
        for (let at = Math.ceil(start / this.#block) - 1; (at - 1) * this.#block + size <= end; at++) covered.add(at)
        return { start, end, logit }
      })
  }

  #score(ids: Int32Array, start: number, logits: Float32Array): void {
    const { kernels } = this.#weights
    const at = (name: string) => this.#weights.tensor(name).at
    const filters = this.#weights.tensor('filters.weight').rows
    const hidden = this.#weights.tensor('hidden.weight').rows
    const [a, b] = [this.#a.byteOffset, this.#b.byteOffset]
    const windows = logits.length
    const tokens = Math.min((windows + this.#blocks - 1) * this.#block, ids.length - start)

    // Each filter sees a token and both its neighbours.
    this.#ids[0] = ids[start - 1] ?? NO_TOKEN
    this.#ids.set(ids.subarray(start, start + tokens), 1)
    this.#ids[tokens + 1] = ids[start + tokens] ?? NO_TOKEN
    const [weights, scales, bias] = [at('filters.weight'), at('filters.scale'), at('filters.bias')]
    kernels.convolve(a, this.#ids.byteOffset, tokens, at('table'), filters, weights, scales, bias)
    kernels.pool(b, a, Math.ceil(tokens / this.#block), filters, windows, this.#blocks)
    this.#layers.hidden(a, b, windows)
    // A pool of one row is a ReLU.
    kernels.pool(b, a, windows, hidden, windows, 1)
    this.#layers.out(a, b, windows)
    for (let window = 0; window < windows; window++) logits[window] = this.#a[window * LANES] as number
  }
}
