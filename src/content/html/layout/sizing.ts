import { NOWHERE, type Rect } from '../css/clips.ts'
import { type Length, VIEWPORT } from '../css/numbers.ts'
import type { Style } from '../css/properties.ts'
import type { Box } from './box.ts'
import { textHeight, textWidth } from './flow.ts'
import { each, exactly, type Pair } from './geometry.ts'

/** Below this, a box that shrinks to fit overflows its container sooner than get narrower. */
const LONG_WORD = 100

export const isFlex = ({ display, lineClamp }: Style): boolean =>
  display.endsWith('flex') || (display.endsWith('box') && !lineClamp)
export const isGrid = ({ display }: Style): boolean => display.endsWith('grid')
/** Tables and their parts take a size as a minimum, so a size hides nothing there. */
export const isTabular = ({ display }: Style): boolean => display.includes('table')

export function paddingOf(style: Style, whole: number): Rect {
  const [left, top] = [style.paddingLeft(whole), style.paddingTop(whole)]
  const [right, bottom] = [style.paddingRight(whole), style.paddingBottom(whole)]
  return left || top || right || bottom ? { left, top, right, bottom } : NOWHERE
}

/** The size that a box asks for along one axis, once a flex or grid container has had its say. */
function preferred({ style, parent, placement }: Box, axis: 'width' | 'height'): Length | null {
  if (isTabular(style)) return null
  if (!parent || placement !== 'beside') return style[axis]
  if (isGrid(parent.style)) {
    const folded = axis === 'height' ? parent.style.gridTemplateRows : parent.style.gridTemplateColumns
    return folded && style.overflowY !== 'visible' ? () => 0 : style[axis]
  }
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

/** A margin or an offset in both layouts, where `auto` is zero. */
export const lengthIn = (length: Length | null, whole: Pair): Pair =>
  whole.tight === whole.loose ? exactly(length?.(whole.tight) ?? 0) : each(whole, (size) => length?.(size) ?? 0)
