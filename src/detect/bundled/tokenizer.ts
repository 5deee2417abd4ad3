import type { Weights } from './weights.ts'

export interface Tokens {
  ids: Int32Array
  /** Where each token starts in the text. */
  starts: Int32Array
}

const LONGEST_WORD = 256
/** NFKC makes one character into 18 at most (UAX #15, section 9). */
const LONGEST_FOLDED = 18 * LONGEST_WORD
const SPACE = 0x20
const LETTER = /[\p{L}\p{M}]/u
/** A choice holds a token's id above its cost. */
const COST_BITS = 9
/** No piece costs less. The cheapest, a comma, has a log probability of -3.5, and costs are in sixteenths. */
const LEAST_COST = 3 * 16
const UNKNOWN = -1
const UNREACHED = 2 ** 29

/** The fields of a node of the trie. The choices are for the start of a word and inside one; 0 where no piece ends. */
const NODE = { size: 4, parent: 0, base: 1, choices: 2 }

/** For each UTF-16 code unit that has been met: 1 if it is a letter or a mark, and -1 if not. */
const letters = new Int8Array(0x10000)

function isLetter(code: number): boolean {
  letters[code] ||= LETTER.test(String.fromCharCode(code)) ? 1 : -1
  return letters[code] === 1
}

/**
 * Unigram tokenization (Kudo, 2018) without case or white space, as in training/vocabulary.py. A piece that opens a
 * word may also be used inside one, at a price, so `snake_case` and words run together still come out as words.
 */
export class Tokenizer {
  /** A double-array trie (Aoe, 1989): a node's child for a character is at the node's base plus the character's code. */
  readonly #trie: Int32Array
  readonly #unknownCost: number
  readonly #word = new Uint16Array(LONGEST_FOLDED)
  // For each place in the word, the cheapest spelling that ends there: its cost, its last token, and where that starts.
  readonly #costs = new Int32Array(LONGEST_FOLDED + 1)
  readonly #tokens = new Int32Array(LONGEST_FOLDED + 1)
  readonly #from = new Int32Array(LONGEST_FOLDED + 1)

  constructor(weights: Weights) {
    this.#trie = weights.integers('trie')
    this.#unknownCost = weights.setting('unknown_cost')
  }

  encode(text: string): Tokens {
    const [tokens, from] = [this.#tokens, this.#from]
    let ids: Int32Array = new Int32Array(16 + (text.length >> 1))
    let starts: Int32Array = new Int32Array(ids.length)
    let count = 0
    for (let start = 0, end = 0; start < text.length; start = Math.max(end, start + 1)) {
      const limit = Math.min(text.length, start + LONGEST_WORD)
      for (end = start; end < limit && text.charCodeAt(end) > SPACE; ) end++
      if (end === start) continue
      const length = this.#fold(text, start, end)
      this.#spell(length)
      if (count + length > ids.length) [ids, starts] = [enlarged(ids, length), enlarged(starts, length)]
      // The spelling leads backwards, so count its tokens and then fill them in from the last.
      for (let at = length; at > 0; at = from[at] as number) if (tokens[at] !== UNKNOWN) count++
      for (let at = length, place = count; at > 0; at = from[at] as number) {
        if (tokens[at] === UNKNOWN) continue
        ids[--place] = tokens[at] as number
        starts[place] = Math.min(start + (from[at] as number), end - 1)
      }
    }
    return { ids: ids.subarray(0, count), starts: starts.subarray(0, count) }
  }

  /** Puts a word in `#word`, in NFKC and lower case, and gives its length there. */
  #fold(text: string, start: number, end: number): number {
    const word = this.#word
    let bits = 0
    for (let at = start; at < end; at++) {
      const code = text.charCodeAt(at)
      word[at - start] = code >= 0x41 && code <= 0x5a ? code + 0x20 : code
      bits |= code
    }
    if (bits < 0x80) return end - start
    const folded = text.slice(start, end).normalize('NFKC').toLowerCase()
    for (let at = 0; at < folded.length; at++) word[at] = folded.charCodeAt(at)
    return folded.length
  }

  /** Finds the cheapest spelling of `#word`, by Viterbi's algorithm. */
  #spell(length: number): void {
    const trie = this.#trie
    const word = this.#word
    const costs = this.#costs
    for (let at = 1; at <= length; at++) costs[at] = UNREACHED
    for (let start = 0; start < length; start++) {
      const spent = costs[start] as number
      // Most words are one piece, which nothing that starts further in can beat.
      if (spent + LEAST_COST >= (costs[length] as number)) continue
      const inside = start > 0 && (isLetter(word[start - 1] as number) || !isLetter(word[start] as number))
      const choices = NODE.choices + (inside ? 1 : 0)
      this.#offer(start, start + 1, UNKNOWN, spent + this.#unknownCost)
      for (let end = start, node = 0; end < length; ) {
        const child = (trie[node * NODE.size + NODE.base] as number) + (word[end++] as number)
        const at = child * NODE.size
        if (at < 0 || at >= trie.length || trie[at + NODE.parent] !== node) break
        node = child
        const choice = trie[at + choices] as number
        if (choice !== 0) this.#offer(start, end, choice >> COST_BITS, spent + (choice & ((1 << COST_BITS) - 1)))
      }
    }
  }

  #offer(start: number, end: number, token: number, cost: number): void {
    if (cost >= (this.#costs[end] as number)) return
    this.#costs[end] = cost
    this.#tokens[end] = token
    this.#from[end] = start
  }
}

function enlarged(array: Int32Array, needed: number): Int32Array {
  const larger = new Int32Array(2 * array.length + needed)
  larger.set(array)
  return larger
}
