import type { Style } from '../css/properties.ts'
import { tableOf } from '../css/values.ts'
import type { Box } from './box.ts'
import { textHeight } from './flow.ts'
import { each, exactly, FAR, LAYOUTS, minus, type Pair, pair, plus } from './geometry.ts'
import { isGrid } from './grid.ts'
import { type Run, rectOf } from './pieces.ts'
import { LEAST_OF_A_LINE } from './sight.ts'
import { outerWidth } from './sizing.ts'

// Where aligned content lies depends on its size, which is known only once it is closed. What overflows a flex
// container may go to either side, so whether that is clipped is asked last.

/** Content that `container` aligns in its height. `shift` takes it from where it was laid out to where it is drawn. */
export interface Alignment {
  container: Box
  shift: Pair | undefined
}

/** The share of the free room that goes before the content. */
const SHARES = tableOf({ center: 0.5, middle: 0.5, end: 1, 'flex-end': 1, bottom: 1 })
const shareOf = (align: string | null): number => SHARES.get(align ?? undefined) ?? 0

const isLine = ({ display, flexDirection, flexWrap }: Style, direction: string): boolean =>
  flexDirection === direction && flexWrap === 'nowrap' && display.endsWith('flex')

function shareDown(style: Style): number {
  if (style.display === 'table-cell') return shareOf(style.verticalAlign)
  if (isLine(style, 'column')) return shareOf(style.justifyContent)
  if (isLine(style, 'column-reverse')) return 1 - shareOf(style.justifyContent)
  return isLine(style, 'row') || isGrid(style) ? shareOf(style.alignItems) : 0
}

/** How far down content of some height starts. The height of a cell is a minimum, which nothing overflows. */
function offsetIn({ height, style, parent }: Box, content: number): number {
  if (!Number.isNaN(height)) return shareDown(style) * (height - content)
  const least = (style.display === 'table-cell' ? style.height : style.minHeight)?.(parent?.height ?? Number.NaN)
  return least ? shareDown(style) * Math.max(0, least - content) : 0
}

/** The same, if the content is no more than its text. */
const leadOf = (box: Box): number => Math.max(0, offsetIn(box, textHeight(box.textLength, box.style, box.width.loose)))

/** Starts the content of a box that aligns it: at the top in the tight layout, and aligned in the loose one. */
export function startAligned(box: Box): void {
  if (box.textLength === 0 || offsetIn(box, 0) === 0) return
  const lead = leadOf(box)
  box.flow.y = pair(0, lead)
  if (box.view.bottom < FAR / 2 && !isGrid(box.style)) box.alignment = { container: box, shift: pair(lead, 0) }
}

export function enterAligned(item: Box, container: Box): void {
  const { style, flow } = container
  if (!container.clipped || !style.display.endsWith('flex')) return
  if (container.alignment?.container === container) enterDown(item, container)
  if (isLine(style, 'row') && shareOf(style.justifyContent) > 0) enterAcross(item, container)
  if (!item.style.order && !flow.isShuffled && isFilledBackward(container)) item.hiddenBy ??= 'clipped'
}

function enterDown(item: Box, container: Box): void {
  const { marginTop, marginBottom, alignSelf, flexGrow, flexShrink, height } = item.style
  const hasAutoMargin = !marginTop || !marginBottom
  // An item that stays at the top of its row is cut off like any other box.
  const staysUp = marginTop && (!marginBottom || /^(?:(?:flex-|self-)?start|stretch|normal)$/.test(alignSelf ?? ''))
  if (!staysUp || !isLine(container.style, 'row')) item.view = { ...item.view, bottom: FAR }
  if (isLine(container.style, 'row'))
    item.alignment = hasAutoMargin || alignSelf !== 'auto' ? undefined : { container, shift: undefined }
  else if (!isLine(container.style, 'column')) item.alignment = undefined
  else if (hasAutoMargin || flexGrow > 0 || (height && flexShrink > 0)) container.flow.isShuffled = true
}

function enterAcross(item: Box, row: Box): void {
  const { style, flow, width, view } = row
  const { flexGrow, flexShrink, minWidth, marginLeft, marginRight } = item.style
  const start = flow.rigidWidth
  item.view = { ...item.view, right: item.view.right + start }
  if (flexGrow > 0 || !marginLeft || !marginRight) flow.isShuffled = true
  if (flexShrink > 0 && !minWidth) return
  item.clipper = item
  item.shownWidth = () => {
    const left = start + shareOf(style.justifyContent) * (width.tight - flow.rowWidth)
    const shown = Math.min(left + outerWidth(item, row, 'loose'), view.right) - Math.max(left, view.left)
    return shown <= 0 && !flow.isShuffled && width.tight === width.loose ? 0 : FAR
  }
}

/** Whether the items so far fill a reversed row or column, up to the edge at which their container cuts. */
function isFilledBackward({ style, flow, view, width, height }: Box): boolean {
  if (style.overflowX !== 'hidden' || style.justifyContent !== 'normal') return false
  if (isLine(style, 'row-reverse')) return flow.rigidWidth >= width.loose - view.left
  return isLine(style, 'column-reverse') && flow.y.tight >= height - view.top
}

/** Settles where a box that has got its height is drawn in its row, or where its own content is. */
export function settleAligned(box: Box): void {
  const { alignment, parent, style, flow, padding } = box
  if (!alignment || !parent) return
  const offset = (size: Pair): Pair => each(size, (height) => offsetIn(alignment.container, height))
  if (alignment.container === box && !isLine(style, 'row')) {
    const lead = pair(0, leadOf(box))
    alignment.shift = flow.isShuffled ? undefined : minus(offset(minus(flow.y, lead)), lead)
  } else if (alignment.container === parent && alignment !== parent.alignment) {
    const above = padding.top + (style.marginTop?.(parent.width.loose) ?? 0)
    const below = padding.bottom + (style.marginBottom?.(parent.width.loose) ?? 0)
    alignment.shift = minus(plus(offset(plus(box.usedHeight, exactly(above + below))), exactly(above)), box.top)
  }
}

/** Whether alignment has moved a run past the top of a clipping box in both layouts, or past its bottom. */
export function isAlignedAway(run: Run): boolean {
  const { alignment, space } = run.box
  if (!alignment?.shift || alignment.container.space !== space) return false
  const { container, shift } = alignment
  const least = LEAST_OF_A_LINE * run.style.fontSize
  const edges = (side: 'top' | 'bottom') =>
    LAYOUTS.map((layout) => rectOf(run, layout)[side] + shift[layout] - container.y[layout])
  return (
    Math.max(...edges('bottom')) < container.view.top + least ||
    Math.min(...edges('top')) > container.view.bottom - least
  )
}
