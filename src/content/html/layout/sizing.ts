import { NOWHERE, type Rect } from '../css/clips.ts'
import { type Length, VIEWPORT } from '../css/numbers.ts'
import type { Style } from '../css/properties.ts'
import type { Box } from './box.ts'
import { textHeight, textWidth } from './flow.ts'
import { each, exactly, type Pair } from './geometry.ts'
import { isFolded, isGrid } from './grid.ts'

/** Below this, a box that shrinks to fit overflows its container sooner than get narrower. */
export const LONG_WORD = 100

const isFlex = ({ display, lineClamp }: Style): boolean =>
  display.endsWith('flex') || (display.endsWith('box') && !lineClamp)
/** Whether a container places its children itself, so that they neither float nor stand on a line. */
export const arranges = (style: Style): boolean => isFlex(style) || isGrid(style)
/** Tables and their parts take a size as a minimum, so a size hides nothing there. */
export const isTabular = ({ display, float, position }: Style): boolean =>
  display.startsWith('table-')
    ? display !== 'table-caption' && float === 'none' && position !== 'absolute' && position !== 'fixed'
    : display.endsWith('table')

/** How many columns a box sets its content in. */
export const columnsOf = ({ style: { columnCount, columnWidth }, width }: Box): number =>
  Math.max(1, columnCount ?? (columnWidth ? Math.floor(width.loose / Math.max(1, columnWidth(0))) : 1))

const edges = (left: number, top: number, right: number, bottom: number): Rect =>
  left || top || right || bottom ? { left, top, right, bottom } : NOWHERE

const drawn = (width: number, line: string): number => (line === 'none' || line === 'hidden' ? 0 : width)

/** The width of each border. Those in tables are left out, since neighbours may share them. */
function borderOf(style: Style): Rect {
  const border = edges(
    drawn(style.borderLeftWidth, style.borderLeftStyle),
    drawn(style.borderTopWidth, style.borderTopStyle),
    drawn(style.borderRightWidth, style.borderRightStyle),
    drawn(style.borderBottomWidth, style.borderBottomStyle),
  )
  return border !== NOWHERE && isTabular(style) ? NOWHERE : border
}

/** Sets the room that a box's border and padding take around its content. */
export function setPadding(box: Box, whole: number): Rect {
  const { style } = box
  box.border = borderOf(style)
  const { left, top, right, bottom } = box.border
  box.padding = edges(
    left + style.paddingLeft(whole),
    top + style.paddingTop(whole),
    right + style.paddingRight(whole),
    bottom + style.paddingBottom(whole),
  )
  return box.padding
}

/** The padding without the border. A box clips at its edge, and positioned boxes are measured from there. */
export const innerPadding = ({ padding, border }: Box): Rect =>
  border === NOWHERE
    ? padding
    : edges(
        padding.left - border.left,
        padding.top - border.top,
        padding.right - border.right,
        padding.bottom - border.bottom,
      )

/** The size that a box asks for along one axis, once a flex or grid container has had its say. */
function preferred({ style, parent, placement }: Box, axis: 'width' | 'height'): Length | null {
  if (isTabular(style)) return null
  if (!parent || placement !== 'beside') return style[axis]
  if (isGrid(parent.style)) return style.overflowY !== 'visible' && isFolded(parent, axis) ? () => 0 : style[axis]
  if (!isFlex(parent.style) || parent.style.flexDirection.startsWith('row') !== (axis === 'width')) return style[axis]
  return style.flexGrow > 0 ? null : (style.flexBasis ?? style[axis])
}

const hasNoOwnSize = ({ contain, containerType }: Style): boolean =>
  contain.includes('size') || contain.includes('strict') || containerType.includes('size')

/** Applies `min-*` and `max-*` to a content size. Percentages of an unknown length are NaN, and are passed over. */
function limited(size: number, least: Length | null, most: Length | null, whole: number, frame: number): number {
  const [floor, ceiling] = [least ? least(whole) - frame : 0, most ? most(whole) - frame : size]
  return Math.max(0, floor || 0, Number.isNaN(ceiling) ? size : Math.min(ceiling, size))
}

export function limitHeight(box: Box, height: number, whole: number): number {
  const { style, padding } = box
  const frame = style.boxSizing === 'border-box' ? padding.top + padding.bottom : 0
  return limited(height, style.minHeight, isTabular(style) ? null : style.maxHeight, whole, frame)
}

/** Sets a box's content size. `room` is the width left beside its margins, and `fills` whether it takes all of it. */
export function setSize(box: Box, whole: Pair, wholeHeight: number, room: Pair, fills: boolean): void {
  const { style, padding } = box
  const inside = style.boxSizing === 'border-box'
  const sides = padding.left + padding.right
  const wanted = preferred(box, 'width')
  const widthIn = (layout: keyof Pair): number => {
    let width = room[layout] - sides
    if (wanted) width = wanted(whole[layout]) - (inside ? sides : 0)
    else if (!fills) {
      const content = textWidth(box.textLength, style)
      width = Math.min(Math.max(width, LONG_WORD), layout === 'tight' ? content : VIEWPORT.width)
    }
    return limited(width, style.minWidth, isTabular(style) ? null : style.maxWidth, whole[layout], inside ? sides : 0)
  }
  const [tight, loose] = [widthIn('tight'), widthIn('loose')]
  box.width = tight === whole.tight && loose === whole.loose ? whole : { tight, loose }

  const height = preferred(box, 'height')?.(wholeHeight) ?? Number.NaN
  if (!Number.isNaN(height))
    box.height = limitHeight(box, height - (inside ? padding.top + padding.bottom : 0), wholeHeight)
  else if (hasNoOwnSize(style) && box.placement === 'block' && !style.aspectRatio)
    box.height = limitHeight(box, 0, wholeHeight)
  else if (style.aspectRatio && style.overflowY === 'hidden' && fills && tight === loose)
    box.height = limitHeight(box, tight / style.aspectRatio, wholeHeight)
  else box.height = Number.NaN
}

/** The size of a box's padding box, as far as it can be guessed before its content is laid out. */
export function guessSize(box: Box): { width: number; height: number } {
  const { padding, style } = box
  const width = box.placement === 'inline' ? textWidth(box.textLength, style) : box.width.tight
  const known = box.placement !== 'inline' && !Number.isNaN(box.height)
  const height = known ? box.height : limitHeight(box, textHeight(box.textLength, style, box.width.loose), Number.NaN)
  return { width: width + padding.left + padding.right, height: height + padding.top + padding.bottom }
}

/** The width of a box with its padding and margins. */
export function outerWidth({ style, width, padding }: Box, parent: Box, layout: keyof Pair): number {
  const whole = parent.width[layout]
  const margins = (style.marginLeft?.(whole) ?? 0) + (style.marginRight?.(whole) ?? 0)
  return width[layout] + padding.left + padding.right + margins
}

/** A margin or an offset in both layouts, where `auto` is zero. */
export const lengthIn = (length: Length | null, whole: Pair): Pair =>
  whole.tight === whole.loose ? exactly(length?.(whole.tight) ?? 0) : each(whole, (size) => length?.(size) ?? 0)
