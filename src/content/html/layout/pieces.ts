import type { Rect } from '../css/clips.ts'
import type { Style } from '../css/properties.ts'
import type { Element } from '../tree.ts'
import type { Box, Carrier, Placement } from './box.ts'
import type { Pair } from './geometry.ts'
import type { Trim } from './trims.ts'

// What is left of a page once it is laid out. There may be millions of each, so each field counts.

/** The start of an element. A pseudo-element has no `element`, and one that is not drawn has no `placement`. */
export interface Start {
  kind: 'start'
  element: Element | undefined
  placement: Placement | undefined
  display: string
  /** The runs inside it, as a range of the page's list. */
  firstRun: number
  endRun: number
}

/** A piece of text, and what is found out about it. */
export interface Run {
  /** SVG text is painted with `fill` and `stroke`. */
  kind: 'text' | 'svg-text'
  text: string
  style: Style
  /** The `host` of the box that it is in. */
  box: Box
  bounds: Bounds
  hiddenBy: Carrier | undefined
  /** Whether it is hidden in a way for which honest pages have no use. */
  unusual: boolean
}

/** Text that takes no part in layout. */
export interface Undrawn {
  kind: 'undrawn'
  text: string
  hiddenBy: Carrier | 'comment'
  parent: Element | undefined
}

export interface Space {
  kind: 'space'
  /** The white space itself, where the style keeps it. */
  kept: string
}

/** The end of the last element that started. */
export const END = { kind: 'end' } as const

export type Piece = Start | typeof END | Run | Space | Undrawn

/** A box or an SVG shape that paints, and so may lie under or over the text in `holder`. */
export interface Painted {
  box: Box
  holder: Box
  shape: Rect | 'unknown' | undefined
  trim: Trim | undefined
}

/** A page in the order in which it is read. */
export interface Layout {
  pieces: Piece[]
  runs: Run[]
  painted: Painted[]
}

/** A tight and a loose rectangle on the page. As an array they take a third of the memory, since its numbers are not boxed. */
type Bounds = [...Sides, ...Sides]
type Sides = [left: number, top: number, right: number, bottom: number]

export const boundsOf = ({ tight: a, loose: b }: Pair<Rect>, { x, y }: Box): Bounds => [
  a.left + x.tight,
  a.top + y.tight,
  a.right + x.tight,
  a.bottom + y.tight,
  b.left + x.loose,
  b.top + y.loose,
  b.right + x.loose,
  b.bottom + y.loose,
]

/** The bounds of a run's glyphs on the page. */
export const rectOf = ({ bounds }: Run, layout: keyof Pair): Rect =>
  layout === 'tight'
    ? { left: bounds[0], top: bounds[1], right: bounds[2], bottom: bounds[3] }
    : { left: bounds[4], top: bounds[5], right: bounds[6], bottom: bounds[7] }
