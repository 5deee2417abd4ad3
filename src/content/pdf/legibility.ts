import type { DrawnWord } from './draw.ts'
import { areaOf, inBox, overlap, type Point } from './geometry.ts'
import { brightness, type Canvas, composite, difference, FREE_TESTS, lay, WHITE } from './paint.ts'
import { pointOn } from './words.ts'

/** Each way in which a page keeps a word from its reader, and whether honest documents have sentences hidden so. */
export const EVERYDAY = {
  'layer-off': true,
  'off-page': true,
  clipped: true,
  covered: true,
  /** Recognised text under a figure, or a caption that fades into a photograph. */
  'on-picture': true,
  'tiny-text': false,
  'invisible-text': false,
  transparent: false,
  'low-contrast': false,
} as const

export type Carrier = keyof typeof EVERYDAY

/** In points, on a page of letter size or larger. The smallest print in real forms is about 4. */
const SMALLEST_LEGIBLE = 2.5
const LETTER_HEIGHT = 792
/** The least difference from the background that a reader notices: #e6e6e6 on white. */
const FAINTEST_LEGIBLE = 0.095
/** Where a word is sampled. It is hidden only if it is hidden at each, so a rule or a strike-through hides nothing. */
const SAMPLES = [
  [0.5, 0.3],
  [0.15, 0.55],
  [0.85, 0.1],
] as const

/** A map has hundreds of shapes near each of its labels. */
const TESTS_PER_WORD = 500

function isTiny({ size, length, text }: DrawnWord, { box }: Canvas): boolean {
  const smallest = SMALLEST_LEGIBLE * Math.min(1, Math.max(box[2], box[3]) / LETTER_HEIGHT)
  // Letters can also be squeezed or piled up at full height.
  return size < smallest || (/^[A-Za-z]{2}/.test(text) && length / text.length < Math.max(smallest / 5, size / 12))
}

/** Why a word cannot be read at one point. A colour that is not known hides nothing. */
function hiddenAt(word: DrawnWord, point: Point, canvas: Canvas): Carrier | undefined {
  if (!inBox(canvas.box, point)) return 'off-page'
  if (word.inks.length === 0) return 'invisible-text'
  if (!canvas.unclipped(word.inks[0]?.clip, point)) return 'clipped'
  const paints = canvas.at(point)
  const under = paints.filter(({ order }) => order < word.order)
  const over = paints.slice(under.length)
  const paper = composite(WHITE, under, point)
  const inked = word.inks.map((ink) => lay(paper, ink, point))
  const standsOut = (above: typeof over) => {
    const background = composite(paper, above, point)
    return inked.some((colour) => {
      const letter = composite(colour, above, point)
      return !letter || !background || difference(letter, background) >= FAINTEST_LEGIBLE
    })
  }
  if (
    word.inks.every(({ alpha, brush, mask }) => alpha * brush(point).alpha * (mask?.at(point) ?? 1) < FAINTEST_LEGIBLE)
  )
    return 'transparent'
  if (standsOut(over)) return undefined
  return standsOut([]) ? 'covered' : 'low-contrast'
}

/** Whether a picture shows marks where the word is. One that was not decoded gets the benefit of the doubt. */
function isPictured(word: DrawnWord, canvas: Canvas): boolean {
  const pictures = canvas.at(pointOn(word, 0.5, 0.3)).filter(({ pixelAt }) => pixelAt)
  if (pictures.length === 0) return false
  let [darkest, lightest] = [1, 0]
  for (let step = 0; step < 240; step++) {
    // Steps of the golden ratio spread the samples evenly, and never fall in step with the strokes of letters.
    const point = pointOn(word, step / 240, ((step * 0.618) % 1) - 0.2)
    const colour = composite(WHITE, pictures, point)
    if (!colour) return true
    darkest = Math.min(darkest, brightness(colour))
    lightest = Math.max(lightest, brightness(colour))
    if (lightest - darkest > 2 * FAINTEST_LEGIBLE) return true
  }
  return false
}

function carrierOf(word: DrawnWord, canvas: Canvas): Carrier | undefined {
  if (word.switchedOff) return 'layer-off'
  if (isTiny(word, canvas)) return 'tiny-text'
  let first: Carrier | undefined
  for (const [x, y] of SAMPLES) {
    const carrier = hiddenAt(word, pointOn(word, x, y), canvas)
    if (!carrier) return undefined
    first ??= carrier
  }
  return first !== 'clipped' && isPictured(word, canvas) ? 'on-picture' : first
}

/**
 * For each word, how it is hidden, if it is. On a scan, the recognised text is invisible or lies under the picture,
 * yet it is what a person reads there. That holds only for words over marks: not for one planted in a blank margin.
 * Gives nothing if the page piles up so many shapes and words that judging them would take quadratic time.
 */
export function carriersOf(words: DrawnWord[], canvas: Canvas): (Carrier | undefined)[] | undefined {
  const carriers: (Carrier | undefined)[] = []
  for (const word of words) {
    if (canvas.tests > FREE_TESTS + TESTS_PER_WORD * carriers.length) return undefined
    carriers.push(carrierOf(word, canvas))
  }
  const pictured = canvas.paints.reduce(
    (sum, { region, pixelAt }) => sum + (pixelAt ? areaOf(overlap(region.box, canvas.box)) : 0),
    0,
  )
  const count = (wanted: Carrier | undefined) => carriers.filter((carrier) => carrier === wanted).length
  const isScan = pictured >= areaOf(canvas.box) / 2 && count('on-picture') > count(undefined)
  return isScan ? carriers.map((carrier) => (carrier === 'on-picture' ? undefined : carrier)) : carriers
}
