import { apply, areaScale, type Matrix, multiply, type Point, unapply } from './geometry.ts'

export interface Font {
  fontMatrix?: Matrix | undefined
  vertical?: boolean
  isType3Font?: boolean
}

export interface Glyph {
  unicode: string
  width: number
  isSpace: boolean
  vmetric?: number[]
}

/** The text state of ISO 32000-1, section 9.3. */
export interface TextState {
  font: Font
  fontSize: number
  charSpacing: number
  wordSpacing: number
  stretch: number
  leading: number
  rise: number
  renderMode: number
}

/** Glyphs that are drawn together with no space between them. Lengths are points on the page. */
export interface Word {
  text: string
  /** Maps the unit square onto the word: x along its baseline, y from the baseline up by one em. */
  frame: Matrix
  /** The direction of reading, in radians. */
  angle: number
  length: number
  size: number
  spaceBefore: boolean
}

/** A word is judged as one, so a script without spaces is cut to about the length of a long word. */
const LONGEST_WORD = 16
/** A gap of this part of an em is a space. */
export const SPACE = 0.15

/** A Type 3 font chooses its own units, so its em is estimated from how wide its glyphs are. */
function emOf(font: Font, glyphs: (Glyph | number)[], unit: number): number {
  if (!font.isType3Font) return 1
  const widest = glyphs.reduce<number>(
    (most, glyph) => (typeof glyph === 'number' ? most : Math.max(most, glyph.width)),
    0,
  )
  const em = Math.abs(widest * unit) * 1.6
  return em > 0.3 && em < 2 ? 1 : em || 1
}

/** The words that one text-showing operator draws at `m`, and how far it moves the text position. */
export function setWords(
  glyphs: (Glyph | number)[],
  state: TextState,
  m: Matrix,
): { words: Word[]; moved: Point; endsInSpace: boolean } {
  const { font, fontSize, charSpacing, wordSpacing, stretch, rise } = state
  const unit = font.fontMatrix?.[0] ?? 0.001
  const em = fontSize * emOf(font, glyphs, unit)
  // Vertical writing is a line turned a quarter, with the glyphs centred on it.
  const line = multiply(m, font.vertical ? [0, -1, 1, 0, -em / 3, rise] : [stretch, 0, 0, 1, 0, rise])
  const along = Math.hypot(line[0], line[1])
  const size = Math.abs((em * areaScale(line)) / along) || 0
  const angle = Math.atan2(line[1] * (Math.sign(em) || 1), line[0] * (Math.sign(em) || 1))

  const words: Word[] = []
  let [text, start, end, position, spaceBefore] = ['', 0, 0, 0, false]
  const finish = (thenSpace: boolean) => {
    if (text !== '') {
      const frame = multiply(line, [end - start, 0, 0, em, start, 0])
      words.push({ text, frame, angle, length: Math.abs(end - start) * along, size, spaceBefore })
      spaceBefore = false
    }
    text = ''
    spaceBefore ||= thenSpace
  }
  for (const glyph of glyphs) {
    if (typeof glyph === 'number') {
      position += ((font.vertical ? glyph : -glyph) * fontSize) / 1000
      if (glyph < -SPACE * 1000 && size < 1) finish(true)
      continue
    }
    const width = (font.vertical ? -(glyph.vmetric?.[0] ?? -glyph.width) : glyph.width) * unit * fontSize
    // Even spacing between all letters is no space between words, unless it is wide enough to set a table.
    const gap = position - end - (Math.abs(charSpacing) < Math.abs(em) / 2 ? charSpacing : 0)
    const isSpace = glyph.unicode !== '' && glyph.unicode.trim() === ''
    if (isSpace || gap > SPACE * Math.abs(em) || text.length >= LONGEST_WORD) finish(isSpace)
    if (!isSpace) {
      if (text === '') start = position
      text += inDrawnOrder(glyph.unicode)
      end = position + width
    }
    position += width + (font.vertical ? -1 : 1) * (charSpacing + (glyph.isSpace ? wordSpacing : 0))
  }
  finish(false)
  return { words, moved: font.vertical ? [0, -position] : [position * stretch, 0], endsInSpace: spaceBefore }
}

/** Adds `next` to `word` if it carries straight on. Producers break a word at each kerning pair, or at each letter. */
export function join(word: Word, next: Word): boolean {
  const [start, rise] = unapply(word.frame, pointOn(next, 0, 0))
  const [end, endRise] = unapply(word.frame, pointOn(next, 1, 0))
  const gap = ((start - 1) * word.length) / word.size
  const isInLine = Math.abs(rise) + Math.abs(endRise) + Math.abs(next.size / word.size - 1) < 0.01
  const fits = word.text.length + next.text.length <= LONGEST_WORD
  if (next.spaceBefore || !(fits && isInLine && gap > -SPACE && gap < SPACE / 3 && end > 1)) return false
  word.text += next.text
  word.frame = multiply(word.frame, [end, 0, 0, 1, 0, 0])
  word.length *= end
  return true
}

export const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/

/** A ligature names its letters in reading order, but the line around it is turned round later. */
const inDrawnOrder = (letters: string): string =>
  letters.length > 1 && RIGHT_TO_LEFT.test(letters) ? [...letters].reverse().join('') : letters

export const pointOn = (word: Word, x: number, y: number): Point => apply(word.frame, x, y)
