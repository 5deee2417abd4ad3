import { QUESTIONS } from '../detector.ts'
import type { Span } from './screen.ts'
import type { Linear, Pointer, Weights } from './weights.ts'

/** A logit for each question, in order, and the tokens of the window that caused them. */
export interface Answers extends Span {
  logits: number[]
}

interface Layer {
  run(tokens: number): void
  /** Some layers have a head. A window that is less worth reading than `least` there is read no further. */
  head: { ask: Linear; least: number } | undefined
}

const OPEN = 0
const CLOSE = 2
/** For each token a head gives its mark, then a logit for each question. */
const COLUMNS = 1 + Object.keys(QUESTIONS).length
const PAYMENT = Object.keys(QUESTIONS).indexOf('changes_payment')

/** An order is worth reading. So is a change of payment details, even from one person to another. */
const worthOf = ({ logits }: Answers): number => Math.max(logits[0] as number, logits[PAYMENT] as number)

/** The second stage, as in training/reader.py: a BERT encoder that answers the questions about one window. */
export class Reader {
  readonly #weights: Weights
  readonly #width: number
  readonly #layers: Layer[]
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
    this.#layers = Array.from({ length: weights.setting('depth') }, (_, index) => ({
      run: this.#layer(`layers.${index}`),
      head: this.#head(`heads.${index + 1}`),
    }))
  }

  /** Nothing, if the window is plainly ordinary. The first layers often show that; `raise` makes them stricter. */
  read(ids: Int32Array, raise = 0): Answers | undefined {
    const weights = this.#weights
    const tokens = ids.length + 2
    this.#ids.set([OPEN, ...ids, CLOSE])
    const [table, scales] = [weights.tensor('table').at, weights.tensor('table.scale').at]
    weights.kernels.lookUp4(this.#x, this.#ids.byteOffset, tokens, this.#width, table, scales)
    this.#addAndNormalise('norm', weights.tensor('positions').at, tokens)

    let answers: Answers | undefined
    for (const { run, head } of this.#layers) {
      run(tokens)
      if (!head) continue
      answers = this.#ask(head.ask, tokens)
      if (worthOf(answers) < head.least + raise) return undefined
    }
    return answers
  }

  #head(name: string): Layer['head'] {
    const weights = this.#weights
    return weights.has(`${name}.weight`) ? { ask: weights.linear(name), least: weights.setting(name) } : undefined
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
  #ask(head: Linear, tokens: number): Answers {
    head(this.#narrow.byteOffset, this.#x, tokens)
    const cell = (token: number, column: number) => this.#narrow[token * COLUMNS + column] as number
    const marks = Array.from({ length: tokens }, (_, token) => cell(token, 0))
    const top = Math.max(...marks)
    const shares = marks.map((mark) => Math.exp(mark - top))
    const total = shares.reduce((sum, share) => sum + share)
    const logits = Object.keys(QUESTIONS).map(
      (_, question) => shares.reduce((sum, share, token) => sum + share * cell(token, 1 + question), 0) / total,
    )
    const own = marks.slice(1, -1)
    const cut = Math.min(0, Math.max(...own) - 2)
    return { logits, start: own.findIndex((mark) => mark >= cut), end: own.findLastIndex((mark) => mark >= cut) + 1 }
  }
}
