import type { Style } from '../css/properties.ts'
import { attribute, type Element, isElement } from '../tree.ts'
import type { Box } from './box.ts'
import { textWidth } from './flow.ts'
import { FAR } from './geometry.ts'
import { LONG_WORD } from './sizing.ts'

/** A table with this many columns is not followed. */
const MAX_COLUMNS = 32

interface Column {
  /** The width that it asks for, and whether the page states that. */
  size: number
  isStated: boolean
  isCollapsed: boolean
  background: Style | undefined
  /** The first row that no cell from above reaches into. */
  freeFrom: number
}

const BLANK: Column = { size: 0, isStated: false, isCollapsed: false, background: undefined, freeFrom: 0 }

const numberIn = (element: Element | undefined, name: string): number =>
  element?.attrs.length ? Number.parseInt(attribute(element, name) ?? '', 10) : Number.NaN

const widthOf = (columns: Column[]): number => columns.reduce((total, { size }) => total + size, 0)

/** The columns of a table: which cells they hold, and how wide they come out. CSS Tables 3, section 3.9, roughly. */
export class Table {
  readonly #box: Box
  readonly #isFixed: boolean
  /** The width that it asks for, and the one that its parts take a percentage of. */
  readonly #asked: number
  readonly #whole: number
  readonly #cellPadding: number
  readonly #columns: Column[] = []
  #rows = 0
  #next = 0
  #isFollowed = true

  constructor(box: Box, element: Element | undefined) {
    const { width, minWidth, tableLayout, overflowX } = box.style
    const room = box.parent?.width.loose ?? 0
    this.#box = box
    this.#isFixed = tableLayout === 'fixed' && width !== null
    this.#asked = Math.max(width?.(room) ?? 0, minWidth?.(room) ?? 0)
    this.#whole = width ? this.#asked : room
    this.#cellPadding = 2 * Math.max(0, numberIn(element, 'cellpadding') || 1)
    if (this.#isFixed && overflowX === 'hidden') this.#clip(box, () => Math.max(this.#asked, widthOf(this.#columns)))
  }

  /** Notes a part of the table as it is opened. */
  add(part: Box, element: Element | undefined): void {
    const { display } = part.style
    if (!this.#isFollowed) return
    if (display === 'table-cell') this.#addCell(part, element)
    else if (display === 'table-row') [this.#rows, this.#next] = [this.#rows + 1, 0]
    else if (display.startsWith('table-column')) this.#addColumns(part, element)
    else if (part.parent?.style.display === 'table-row') this.#isFollowed = false
  }

  /** Shares out the width that no column asked for. */
  close(): void {
    const slack = this.#asked - widthOf(this.#columns)
    if (slack <= 0) return
    const unstated = this.#columns.filter(({ isStated }) => !isStated)
    const takers = unstated.length > 0 ? unstated : this.#columns
    const weight = widthOf(takers)
    for (const column of takers) column.size += slack * (weight > 0 ? column.size / weight : 1 / takers.length)
  }

  #take(span: number): Column[] {
    const from = this.#next
    this.#next = Math.min(from + Math.max(span || 1, 1), MAX_COLUMNS)
    if (this.#next === MAX_COLUMNS) this.#isFollowed = false
    while (this.#columns.length < this.#next) this.#columns.push({ ...BLANK })
    return this.#columns.slice(from, this.#next)
  }

  #addColumns({ style, layer }: Box, element: Element | undefined): void {
    if (this.#rows > 0 || element?.childNodes.some(isElement)) return
    for (const column of this.#take(numberIn(element, 'span'))) {
      column.size = style.width?.(this.#whole) ?? 0
      column.isStated = style.width !== null
      column.isCollapsed = style.visibility === 'collapse'
      column.background = this.#isInside(layer) ? layer?.background : undefined
    }
  }

  #addCell(cell: Box, element: Element | undefined): void {
    const { style } = cell
    while ((this.#columns[this.#next]?.freeFrom ?? 0) > this.#rows) this.#next++
    const columns = this.#take(numberIn(element, 'colspan'))
    const [size, rows] = [this.#sizeOf(cell, element) / columns.length, numberIn(element, 'rowspan')]
    for (const column of columns) {
      column.freeFrom = rows === 0 ? FAR : this.#rows + (rows || 1)
      // A fixed layout looks no further than the first width that is stated, and the first row.
      if (this.#isFixed && (column.isStated || this.#rows > 1 || !style.width)) continue
      column.size = Math.max(column.size, size)
      column.isStated ||= style.width !== null
    }
    if (style.overflowX !== 'visible' && (this.#isFixed || style.maxWidth)) this.#clip(cell, () => widthOf(columns))
    if (columns.length > 0 && columns.every(({ isCollapsed }) => isCollapsed)) cell.hiddenBy ??= 'visibility-hidden'
    const background = columns[0]?.background
    if (background && !this.#isInside(cell.layer)) [cell.background, cell.layer] = [background, cell]
  }

  /** The width that a cell asks for. An element in it may be a picture. */
  #sizeOf({ style, padding, textLength }: Box, element: Element | undefined): number {
    const whole = this.#whole
    const sides = padding.left + padding.right || this.#cellPadding
    if (this.#isFixed) return (style.width?.(whole) ?? 0) + sides
    const all = Math.max(textWidth(textLength, style), element?.childNodes.some(isElement) ? LONG_WORD : 0)
    const content = Math.min(all, style.width ? LONG_WORD : whole, style.maxWidth?.(whole) ?? whole)
    return Math.max(content, style.width?.(whole) ?? 0, style.minWidth?.(whole) ?? 0) + sides
  }

  #isInside(box: Box | undefined): boolean {
    return box !== undefined && box.depth > this.#box.depth
  }

  #clip(box: Box, width: () => number): void {
    box.clipper = box
    box.shownWidth = () => (this.#isFollowed ? width() : FAR)
  }
}
