import { NOWHERE, type Rect } from '../css/clips.ts'
import type { Color } from '../css/colors.ts'
import { VIEWPORT } from '../css/numbers.ts'
import type { Style } from '../css/properties.ts'
import type { Alignment } from './aligning.ts'
import { Flow } from './flow.ts'
import { exactly, FAR, type Pair, plus, viewFrom, ZERO } from './geometry.ts'

/** The ways in which text on a page is kept from sight. */
export type Carrier =
  | 'display-none'
  | 'hidden-attribute'
  | 'template'
  | 'collapsed'
  | 'fallback'
  | 'not-rendered'
  | 'visibility-hidden'
  | 'opacity'
  | 'blurred'
  | 'masked'
  | 'transform'
  | 'off-screen'
  | 'clipped'
  | 'covered'
  | 'tiny-text'
  | 'low-contrast'

/** `beside` is for boxes that share a row: floats, cells, inline blocks, and the items of a flex or grid container. */
export type Placement = 'inline' | 'block' | 'beside' | 'out-of-flow'

/** An element as laid out. It starts as an inline box, which has all its geometry from its parent. */
export class Box {
  readonly parent: Box | undefined
  readonly style: Style
  readonly depth: number
  placement: Placement
  /** Why nothing inside it can be seen. */
  hiddenBy: Carrier | undefined

  /** The corner of its content on the page. */
  x: Pair
  y: Pair
  /** Where its content begins in its parent's flow, before any offset. Not kept once it is closed. */
  top: Pair = ZERO
  /** The size of its content. The height is NaN while the content decides it; `usedHeight` is set on closing. */
  width: Pair
  height: number
  usedHeight: Pair
  /** The room around its content, which includes the border. */
  padding: Rect = NOWHERE
  border: Rect = NOWHERE
  /** How much text it holds, in characters. */
  textLength = 0
  flow: Flow

  /** The part of its own plane that might be on show, and whether an ancestor cut that down. */
  view: Rect
  clipped: boolean
  /** The nearest box that clips at a size that is known only later. */
  clipper: Box | undefined
  /** On a clipper whose width depends on its neighbours: how much of it shows, once the page is laid out. */
  shownWidth: (() => number) | undefined
  /** The nearest alignment that may move it into or out of a clipping box. */
  alignment: Alignment | undefined
  scale: number
  /** How far offsets, as opposed to content, have pushed it down the page. */
  pushedDown: number
  /** Positions can be compared only within one space. Scaling, turning and guessing each start a new one. */
  space: Box | undefined

  /** The containing blocks for absolute and for fixed descendants. */
  anchor: Box
  fixedAnchor: Box
  /** The containing block to whose bottom edge it reaches. */
  stretchesTo: Box | undefined

  /** The style whose background it paints, and on a root element the colour behind that. */
  background: Style | undefined
  canvas: Color | undefined
  /** The nearest box, itself included, that paints or changes colours. */
  layer: Box | undefined
  /** Whether it or an ancestor changes the colours of what it holds. */
  tinted: boolean
  /** The depth of the nearest positioned box, or -1. */
  positionedAt: number
  /** The nearest box with a negative `z-index`. */
  sunk: Box | undefined
  /** Whether some child was moved, so that its children may overlap. */
  hasOverlaps = false
  /** The nearest box, itself included, that bears on how its text is judged. The others are let go once closed. */
  host: Box = this
  isKept = false
  /** The runs inside it, as a range of the page's list. */
  firstRun = 0
  endRun = 0

  /** Without a parent, this is the viewport, which scrolls down for ever. */
  constructor(style: Style, parent: Box | undefined) {
    this.parent = parent
    this.style = style
    this.depth = parent ? parent.depth + 1 : 0
    this.placement = parent ? 'inline' : 'block'
    this.hiddenBy = parent?.hiddenBy
    this.x = parent?.x ?? ZERO
    this.y = parent?.y ?? ZERO
    this.width = parent?.width ?? exactly(VIEWPORT.width)
    this.height = parent?.height ?? VIEWPORT.height
    this.usedHeight = parent ? ZERO : exactly(VIEWPORT.height)
    this.flow = parent?.flow ?? new Flow(this.width, 0)
    this.view = parent?.view ?? { left: 0, top: 0, right: VIEWPORT.width, bottom: FAR }
    this.clipped = parent?.clipped ?? false
    this.clipper = parent?.clipper
    this.alignment = parent?.alignment
    this.scale = parent?.scale ?? 1
    this.pushedDown = parent?.pushedDown ?? 0
    this.space = parent?.space
    this.anchor = parent?.anchor ?? this
    this.fixedAnchor = parent?.fixedAnchor ?? this
    this.layer = parent?.layer
    this.tinted = parent?.tinted ?? false
    this.positionedAt = parent?.positionedAt ?? -1
    this.sunk = parent?.sunk
  }

  move(x: Pair, y: Pair): void {
    this.x = plus(this.x, x)
    this.y = plus(this.y, y)
    this.view = viewFrom(this.view, x, y)
  }

  /** The box among whose content it lies: its parent, or its containing block if it is taken out of the flow. */
  get holder(): Box | undefined {
    if (this.placement !== 'out-of-flow') return this.parent
    return this.style.position === 'fixed' ? this.parent?.fixedAnchor : this.parent?.anchor
  }

  /** Its border box on the page, once the page is laid out. */
  rect(layout: keyof Pair): Rect {
    const [x, y] = [this.x[layout], this.y[layout]]
    const { left, top, right } = this.padding
    return {
      left: x - left,
      top: y - top,
      right: x + this.width[layout] + right,
      bottom: (this.stretchesTo ?? this).#ownBottom(layout),
    }
  }

  #ownBottom(layout: keyof Pair): number {
    return this.y[layout] + this.usedHeight[layout] + this.padding.bottom
  }
}
