import { QUESTIONS, type Question, type Scores } from '../detector.ts'
import type { Span } from './screen.ts'
import type { Linear, Pointer, Weights } from './weights.ts'

/** The seven scores for a window, and the tokens in it that caused them. */
export interface Answers extends Span {
  scores: Scores
}

const OPEN = 0
const CLOSE = 2
/** For each token a head gives its mark, then a logit for each question. */
const COLUMNS = 1 + Object.keys(QUESTIONS).length

const sigmoid = (logit: number) => 1 / (1 + Math.exp(-logit))

/** The second stage, as in training/reader.py: a BERT encoder that answers the questions about one window. */
export class Reader {
  readonly #weights: Weights
  readonly #width: number
  readonly #layers: ((tokens: number) => void)[]
  readonly #ids: Int32Array
  /** The state of each token, and two places for what is worked out from it. */
  readonly #x: Pointer
  readonly #narrow: Float32Array
  readonly #wide: Pointer

  constructor(weights: Weights) {
    const { rows: tokens, columns: width } = weights.tensor('positions')
    this.#weights = weights
    this.#width = width
    this.#ids = weights.reserve(Int32Array, tokens)
    this.#x = weights.reserve(Float32Array, tokens * width).byteOffset
    this.#narrow = weights.reserve(Float32Array, tokens * width)
    this.#wide = weights.reserve(Float32Array, tokens * 4 * width).byteOffset
    this.#layers = Array.from({ length: weights.setting('depth') }, (_, index) => this.#layer(`layers.${index}`))
  }

  /** Nothing, if the first layers already show that the window is ordinary. */
  read(ids: Int32Array): Answers | undefined {
    const weights = this.#weights
    const tokens = ids.length + 2
    const glanceDepth = weights.setting('glance_depth')
    this.#ids.set([OPEN, ...ids, CLOSE])
    const [table, scales] = [weights.tensor('table').at, weights.tensor('table.scale').at]
    weights.kernels.lookUp4(this.#x, this.#ids.byteOffset, tokens, this.#width, table, scales)
    this.#addAndNormalise('norm', weights.tensor('positions').at, tokens)

    for (const layer of this.#layers.slice(0, glanceDepth)) layer(tokens)
    const [glance = 0] = this.#ask(weights.linear('glance'), tokens).logits
    if (glance < weights.setting('glance_threshold')) return undefined
    for (const layer of this.#layers.slice(glanceDepth)) layer(tokens)

    const { logits, marks } = this.#ask(weights.linear('head'), tokens)
    const entries = Object.keys(QUESTIONS).map((question, index) => [question as Question, sigmoid(logits[index] ?? 0)])
    const own = marks.slice(1, -1)
    const cut = Math.min(0, Math.max(...own) - 2)
    return {
      scores: Object.fromEntries(entries),
      start: own.findIndex((mark) => mark >= cut),
      end: own.findLastIndex((mark) => mark >= cut) + 1,
    }
  }

  #addAndNormalise(name: string, addend: Pointer, tokens: number): void {
    const [gain, bias] = [this.#weights.tensor(`${name}.weight`).at, this.#weights.tensor(`${name}.bias`).at]
    this.#weights.kernels.addAndNormalise(this.#x, addend, tokens, this.#width, gain, bias)
  }

  #layer(name: string): (tokens: number) => void {
    const { kernels } = this.#weights
    const linear = (part: string) => this.#weights.linear(`${name}.${part}`)
    const [qkv, mix, up, down] = [linear('qkv'), linear('mix'), linear('up'), linear('down')]
    const [x, narrow, wide] = [this.#x, this.#narrow.byteOffset, this.#wide]
    return (tokens) => {
      qkv(wide, x, tokens)
      kernels.attend(narrow, wide, tokens, this.#width)
      mix(wide, narrow, tokens)
      this.#addAndNormalise(`${name}.mix_norm`, wide, tokens)
      up(wide, x, tokens)
      kernels.gelu(wide, tokens * 4 * this.#width)
      down(narrow, wide, tokens)
      this.#addAndNormalise(`${name}.down_norm`, narrow, tokens)
    }
  }

  /** Each question's logit is the mean of the tokens' logits, weighted by the softmax of their marks. */
  #ask(head: Linear, tokens: number): { logits: number[]; marks: number[] } {
    head(this.#narrow.byteOffset, this.#x, tokens)
    const cell = (token: number, column: number) => this.#narrow[token * COLUMNS + column] as number
    const marks = Array.from({ length: tokens }, (_, token) => cell(token, 0))
    const top = Math.max(...marks)
    const shares = marks.map((mark) => Math.exp(mark - top))
    const total = shares.reduce((sum, share) => sum + share)
    const logits = Object.keys(QUESTIONS).map(
      (_, question) => shares.reduce((sum, share, token) => sum + share * cell(token, 1 + question), 0) / total,
    )
    return { logits, marks }
  }
}
