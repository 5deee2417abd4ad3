import type { Rect } from '../css/clips.ts'
import type { Style } from '../css/properties.ts'
import { exactly, type Pair, pair, ZERO } from './geometry.ts'
import type { Table } from './table.ts'

/** The width of an average character, in ems, and how far real fonts stray from it. */
const CHARACTER = 0.45
const STRAY: Pair = { tight: 0.75, loose: 1.5 }

export const keepsNewlines = ({ whiteSpace }: Style): boolean => whiteSpace !== 'normal' && whiteSpace !== 'nowrap'

export const wraps = ({ whiteSpace, textWrapMode }: Style): boolean =>
  whiteSpace !== 'nowrap' && whiteSpace !== 'pre' && textWrapMode !== 'nowrap'

/** How many characters of a line take up room. On a line that cannot wrap, no-break spaces push on what follows. */
const lengthOf = (line: string, style: Style): number =>
  style.whiteSpace === 'pre'
    ? line.length
    : (!wraps(style) && /[^\S \t\n\f\r]/.test(line) ? line.replace(/[ \t\n\f\r]/g, '') : line.trim()).length

export const textWidth = (characters: number, style: Style): number =>
  characters * Math.max(0, CHARACTER * style.fontSize + (style.letterSpacing ?? 0))

/** The height that so many characters take at a given width. */
export function textHeight(characters: number, style: Style, width: number): number {
  const lines = wraps(style) ? Math.ceil(textWidth(characters, style) / Math.max(width, 4 * style.fontSize, 1)) : 1
  return lines * style.lineHeight(style.fontSize)
}

/** Follows where the next line or block of a container goes, measured from the corner of its content. */
export class Flow {
  /** The top of the current line. */
  y: Pair = ZERO
  /** The margin that lies just above, in the tight layout. The next one collapses into it. */
  margin = 0
  /** The total width of the boxes that stand side by side here. */
  besideWidth = 0
  /** The part of that which can neither wrap nor shrink, as the slides of a carousel. */
  rigidWidth = 0
  /** Where the current line starts: its indent, plus the margins along it. */
  indent: number
  readonly #width: Pair
  /** The estimated width of the text on the current line, before it wraps. */
  #text = 0
  #lineHeight = 0
  #wraps = true
  /** The lowest edge of the boxes that stand side by side. */
  #floor = 0
  /** In the tight layout: the lowest edges of the floats, of a box that fills its row, and of one that text stands on. */
  #leftFloor = 0
  #rightFloor = 0
  #fullRow = 0
  #baseline = 0
  /** How many items of a grid are placed, or NaN once they no longer fill its cells in order. */
  items = 0
  /** Whether the items of a flex or grid container may be drawn in another order than they are written. */
  isShuffled = false
  /** The width of all the items of a row once it is closed, or NaN if some of them can shrink. */
  rowWidth = Number.NaN
  /** The table that this is, or is a row or a group in. */
  table: Table | undefined

  constructor(width: Pair, indent: number) {
    this.#width = width
    this.indent = indent
  }

  get isAtStart(): boolean {
    return this.y === ZERO && this.#text === 0
  }

  /** The lower edge of the current line. */
  get bottom(): Pair {
    return { tight: this.#lineTop('tight') + this.#lineHeight, loose: this.#lineTop('loose') + this.#lineHeight }
  }

  /** Adds text, and gives the bounds of its glyphs. */
  addText(text: string, style: Style): Pair<Rect> {
    const { fontSize } = style
    this.leaveFullRow()
    this.items = Number.NaN
    const lineHeight = style.lineHeight(fontSize)
    const lines = keepsNewlines(style) ? text.split('\n') : [text]
    const first =
      lines.length > 1
        ? Math.max(
            0,
            lines.findIndex((line) => line.trim()),
          )
        : 0
    for (let blank = 0; blank < first; blank++) this.breakLine(lineHeight)

    const start = this.#text
    const width = textWidth(lengthOf(lines[first] ?? '', style), style)
    this.#wraps = wraps(style)
    this.#lineHeight = Math.max(this.#lineHeight, lineHeight)
    const top = { tight: this.#lineTop('tight'), loose: this.#lineTop('loose') }
    const drop = Math.max(0, this.#baseline - lineHeight - top.tight)
    this.#text += width
    const across = this.#across(start, lines.length - first > 1, style)
    for (const line of lines.slice(first + 1)) {
      this.breakLine(lineHeight)
      this.#text = textWidth(lengthOf(line, style), style)
      this.#lineHeight = line ? lineHeight : 0
    }
    const leading = (lineHeight - fontSize) / 2
    const bounds = (layout: keyof Pair): Rect => ({
      left: across.left,
      top: top[layout] + leading + (layout === 'tight' ? drop : 0),
      right: across.right,
      bottom: this.#lineTop(layout) + leading + fontSize + (layout === 'tight' ? drop : 0),
    })
    const tight = bounds('tight')
    return { tight, loose: !drop && this.#lineTop('tight') === this.#lineTop('loose') ? tight : bounds('loose') }
  }

  /** How many characters of `text` it takes to run out of `view`, however tightly they are set. */
  roomFor(text: string, style: Style, view: Rect): number {
    const lines = Math.ceil((view.bottom - this.#lineTop('tight')) / style.lineHeight(style.fontSize))
    const character = textWidth(1, style) * STRAY.tight
    const byWidth = wraps(style) ? lines * Math.ceil(this.#width.loose / character) : view.right / character
    if (!keepsNewlines(style) || !text.includes('\n')) return byWidth
    const shown = text.split('\n', Math.max(0, Math.min(lines, text.length) || 0)).join('\n').length
    return wraps(style) ? Math.min(shown, byWidth) : shown
  }

  /** Ends the current line, if it holds anything. `least` is the height that it has even if it does not. */
  breakLine(least = 0): void {
    const height = Math.max(this.#lineHeight, least)
    if (height > 0 || this.#floor > this.y.tight) {
      this.y = { tight: Math.max(this.#lineTop('tight') + height, this.#floor), loose: this.#lineTop('loose') + height }
      this.indent = this.margin = 0
    }
    this.#text = this.#lineHeight = this.#baseline = this.besideWidth = this.rigidWidth = 0
  }

  /** Makes room for a block, which ends at `bottom`, with `margin` as the last of it. */
  addBlock(bottom: Pair, margin: number): void {
    this.y = bottom
    this.margin = margin
    this.indent = 0
  }

  /** Makes room for a box that may share a row with others, or may wrap below them. */
  addBeside(bottom: Pair, width: number, float: string): void {
    if (float === 'none') this.#floor = Math.max(this.#floor, bottom.tight)
    else if (float === 'left') this.#leftFloor = Math.max(this.#leftFloor, bottom.tight)
    else if (float === 'right') this.#rightFloor = Math.max(this.#rightFloor, bottom.tight)
    this.y = { tight: this.y.tight, loose: Math.max(this.y.loose, bottom.loose) }
    this.besideWidth += width
  }

  /** Notes an item that may lie anywhere, so that neither it nor those after it are sure to be pushed along. */
  shuffle(): void {
    this.y = pair(0, this.y.loose)
    this.items = Number.NaN
    this.rigidWidth = this.#fullRow = 0
    this.isShuffled = true
  }

  /** Notes a box that leaves no room beside it. */
  fillRow(bottom: number): void {
    this.#fullRow = bottom
  }

  leaveFullRow(): void {
    if (this.#fullRow > 0) this.#dropTo(this.#fullRow)
    this.#fullRow = 0
  }

  /** Notes a picture or an empty box whose lower edge is the baseline of the current line. */
  raiseLine(bottom: number): void {
    this.#baseline = Math.max(this.#baseline, bottom)
  }

  /** Moves below the floats on that side. A margin that is yet to come counts toward the distance. */
  clear(side: string, margin = 0): void {
    const floor = Math.max(side === 'right' ? 0 : this.#leftFloor, side === 'left' ? 0 : this.#rightFloor)
    if (side !== 'none' && floor > 0) this.#dropTo(floor - margin)
  }

  #dropTo(top: number): void {
    if (top <= this.y.tight) return
    this.y = { tight: top, loose: Math.max(this.y.loose, top) }
    this.#text = this.besideWidth = 0
  }

  /** Puts the pen at a point, as SVG text does. */
  moveTo(x: number | undefined, y: number | undefined): void {
    if (x !== undefined) [this.indent, this.#text] = [x, 0]
    if (y !== undefined) this.y = exactly(y)
  }

  /** The top of the line on which the pen stands, once the text so far has wrapped. */
  #lineTop(layout: keyof Pair): number {
    if (!this.#wraps || this.#text === 0) return this.y[layout]
    const room = Math.max(this.#width.loose, 4 * this.#lineHeight, 1)
    const length = Math.min(this.indent, room) + this.#text * STRAY[layout]
    return this.y[layout] + Math.max(0, Math.floor(length / room)) * this.#lineHeight
  }

  #across(start: number, continues: boolean, style: Style): Pick<Rect, 'left' | 'right'> {
    const [room, indent] = [this.#width.loose, this.indent + this.rigidWidth]
    const [left, right] = [indent + start * STRAY.tight, indent + this.#text]
    if (continues || (this.#wraps && right > room)) {
      return { left: Math.min(left, 0), right: Math.max(room, Math.min(this.#text, 5 * style.fontSize)) }
    }
    const slack = Math.max(0, room - right)
    if (style.direction === 'rtl') return { left: Math.min(-this.indent, room - right), right: room - this.indent }
    if (style.textAlign === 'start' || /left|justify/.test(style.textAlign)) return { left, right }
    return { left, right: right + (style.textAlign.endsWith('center') ? slack / 2 : slack) }
  }
}
