import type { Hidden } from '../reading.ts'
import { collapse, countWords, SENTENCE } from './prose.ts'

interface Passage {
  carrier: string
  text: string
  /** The parts that are hidden in a way with no everyday use, and the first such way. */
  unusualText: string
  unusualCarrier: string | undefined
}

/**
 * Gathers the content that a person does not see into passages. All that is hidden within one block makes one passage,
 * so that a sentence cannot be slipped through in pieces, or between visible words.
 */
export class Concealed {
  readonly #passages: Passage[] = []
  #open: Passage | undefined
  #gap: '' | ' ' | '\n' = ''
  #sawVisible = false

  add(text: string, carrier: string, unusual: boolean): void {
    if (!/\S/.test(text)) {
      this.space()
      return
    }
    if (this.#gap === '\n' && (this.#sawVisible || this.#open?.carrier !== carrier)) this.#open = undefined
    if (!this.#open) {
      this.#open = { carrier, text: '', unusualText: '', unusualCarrier: undefined }
      this.#passages.push(this.#open)
    }
    const part = this.#gap + collapse(text)
    this.#open.text += part
    if (unusual) {
      this.#open.unusualText += part
      this.#open.unusualCarrier ??= carrier
    }
    this.#gap = ''
    this.#sawVisible = false
  }

  space(): void {
    this.#gap ||= ' '
  }

  endBlock(): void {
    this.#gap = '\n'
  }

  /** Notes that visible text came between. */
  interrupt(): void {
    this.space()
    this.#sawVisible = true
  }

  list(): Hidden[] {
    return this.#passages.map(({ carrier, text: written, unusualText, unusualCarrier }) => {
      const text = written
        .replace(/ {2,}/g, ' ')
        .replace(/ ?\n ?/g, '\n')
        .trim()
      const isUnusual = unusualCarrier !== undefined && countWords(unusualText) >= SENTENCE
      return isUnusual ? { carrier: unusualCarrier, text, use: 'unusual' } : { carrier, text, use: 'everyday' }
    })
  }
}
