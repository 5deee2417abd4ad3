import type { Point } from './geometry.ts'
import { brightness, type Canvas, colourOf, type Dab, type Ink, type Paint, UNKNOWN } from './paint.ts'
import { pointOn, type Word } from './words.ts'

type InkedWord = Word & { inks: Ink[]; order: number }

/** As pdf.js gives it. */
export interface MaskSettings {
  subtype: string
  backdrop?: string | null
  transferMap?: Uint8Array
}

/** What was drawn aside as a soft mask. How bright or how opaque it is at a point becomes the opacity of what follows. */
export class SoftMask {
  readonly #settings: MaskSettings
  readonly #canvas: Canvas
  readonly #letters: [word: InkedWord, inks: Ink[]][]

  /** Its words lose their inks: they show only where something is painted through them. */
  constructor(settings: MaskSettings, canvas: Canvas, words: InkedWord[]) {
    this.#settings = settings
    this.#canvas = canvas
    this.#letters = words.map((word) => [word, word.inks])
    for (const word of words) word.inks = []
  }

  /** How many tests it takes to lay a paint through it. */
  get cost(): number {
    return this.#letters.length
  }

  /** The opacity that it gives a point, if that is known. `letter` is the ink of one of its words there. */
  at(point: Point, letter?: Ink): number | undefined {
    const { subtype, backdrop, transferMap } = this.#settings
    const dabs: Dab[] = [this.#canvas.dabAt(point)]
    if (letter) dabs.push({ ...letter.brush(point), alpha: letter.alpha })
    let value = subtype === 'Alpha' ? 0 : brightness(colourOf(backdrop ?? '#000000'))
    for (const { colour, alpha } of dabs) {
      if (!colour) return undefined
      value += ((subtype === 'Alpha' ? 1 : brightness(colour)) - value) * alpha
    }
    return (transferMap?.[Math.round(value * 255)] ?? value * 255) / 255
  }

  /** Gives the ink of a paint to the words that it is laid through. A word that is a hole in it has no known colour. */
  letThrough({ order, region, ink, pixelAt }: Paint): void {
    for (const [word, letters] of this.#letters) {
      const middle = pointOn(word, 0.5, 0.3)
      if (!region.contains(middle)) continue
      word.order = order + 1
      for (const letter of letters) {
        const gain = (this.at(middle, letter) ?? 1) - (this.at(middle) ?? 0)
        const brush = pixelAt || gain < 0 ? () => UNKNOWN : ink.brush
        word.inks.push({ ...ink, brush, alpha: ink.alpha * Math.abs(gain), mask: undefined })
      }
    }
  }
}
