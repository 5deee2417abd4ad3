import type { Weights } from './weights.ts'

export interface Tokens {
  ids: Int32Array
  /** Where each token starts in the text. */
  starts: Int32Array
}

const LONGEST_WORD = 256
const WORD = new RegExp(`[^\\0- ]{1,${LONGEST_WORD}}`, 'gu')
const LETTER = /[\p{L}\p{M}]/u
const REMEMBERED_WORDS = 50_000
/** A choice holds a token's id above its cost. */
const COST_BITS = 9
const UNKNOWN = -1

function isLetter(word: string, at: number): boolean {
  const code = word.charCodeAt(at)
  return code < 0x80 ? code >= 0x61 && code <= 0x7a : LETTER.test(word.charAt(at))
}

/**
 * Unigram tokenization (Kudo, 2018) without case or white space, as in training/vocabulary.py. A piece that opens a
 * word may also be used inside one, at a price, so `snake_case` and words run together still come out as words.
 */
export class Tokenizer {
  // A trie in breadth-first order: the children of node n are the nodes from children[n] up to children[n + 1].
  readonly #labels: Int32Array
  readonly #children: Int32Array
  /** For each node, the choice at the start of a word and the choice inside one; 0 where no piece ends. */
  readonly #choices: Int32Array
  readonly #unknownCost: number

  constructor(weights: Weights) {
    this.#labels = weights.integers('trie.labels')
    this.#children = weights.integers('trie.children')
    this.#choices = weights.integers('trie.choices')
    this.#unknownCost = weights.setting('unknown_cost')
  }

  /** `known` remembers the words that were split, and may be shared by the texts of one call. */
  encode(text: string, known = new Map<string, number[]>()): Tokens {
    let ids: Int32Array = new Int32Array(16 + (text.length >> 1))
    let starts: Int32Array = new Int32Array(ids.length)
    let count = 0
    for (const { 0: word, index } of text.matchAll(WORD)) {
      let pieces = known.get(word)
      if (!pieces) {
        if (known.size >= REMEMBERED_WORDS) known.clear()
        pieces = this.#split(word.normalize('NFKC').toLowerCase())
        known.set(word, pieces)
      }
      if (count + pieces.length > ids.length) {
        ids = enlarged(ids, pieces.length)
        starts = enlarged(starts, pieces.length)
      }
      for (let at = pieces.length - 2; at >= 0; at -= 2) {
        ids[count] = pieces[at] as number
        starts[count++] = index + Math.min(pieces[at + 1] as number, word.length - 1)
      }
    }
    return { ids: ids.subarray(0, count), starts: starts.subarray(0, count) }
  }

  #child(node: number, label: number): number {
    let low = this.#children[node] as number
    let high = this.#children[node + 1] as number
    while (low < high) {
      const middle = (low + high) >> 1
      const found = this.#labels[middle] as number
      if (found === label) return middle
      if (found < label) low = middle + 1
      else high = middle
    }
    return 0
  }

  /** The cheapest spelling of a word, last token first, as pairs of id and offset. */
  #split(word: string): number[] {
    const costs = new Array<number>(word.length + 1).fill(2 ** 29)
    const tokens = new Array<number>(word.length + 1)
    const from = new Array<number>(word.length + 1)
    const offer = (start: number, end: number, token: number, cost: number) => {
      const total = (costs[start] as number) + cost
      if (total >= (costs[end] as number)) return
      costs[end] = total
      tokens[end] = token
      from[end] = start
    }
    costs[0] = 0
    for (let start = 0; start < word.length; start++) {
      const inside = start > 0 && (isLetter(word, start - 1) || !isLetter(word, start))
      offer(start, start + 1, UNKNOWN, this.#unknownCost)
      for (let end = start, node = 0; end < word.length; ) {
        node = this.#child(node, word.charCodeAt(end++))
        if (node === 0) break
        const choice = this.#choices[2 * node + Number(inside)]
        if (choice) offer(start, end, choice >> COST_BITS, choice % 2 ** COST_BITS)
      }
    }
    const pieces: number[] = []
    for (let end = word.length; end > 0; end = from[end] as number) {
      if (tokens[end] !== UNKNOWN) pieces.push(tokens[end] as number, from[end] as number)
    }
    return pieces
  }
}

function enlarged(array: Int32Array, needed: number): Int32Array {
  const larger = new Int32Array(2 * array.length + needed)
  larger.set(array)
  return larger
}
