import type { Style } from '../css/properties.ts'
import { settleAligned } from './aligning.ts'
import type { Box } from './box.ts'
import { wraps } from './flow.ts'
import { each, exactly, LAYOUTS, type Pair, pair, plus, ZERO } from './geometry.ts'
import { isGrid, leaveCell } from './grid.ts'
import { UNKNOWN_HEIGHT } from './placing.ts'
import { arranges, columnsOf, isTabular, limitHeight, outerWidth } from './sizing.ts'
import { addSlide } from './slides.ts'

const keepsContentHeight = ({ height, minHeight, flexBasis, overflowY }: Style): boolean =>
  !height && !minHeight && !flexBasis && overflowY === 'visible'

/** An item of a flex column that is sure to keep its height, so that the next lies below it. */
const isStacked = ({ style }: Box, { style: column, height }: Box): boolean =>
  column.display.endsWith('flex') &&
  (column.flexDirection === 'column' ||
    (column.flexDirection === 'column-reverse' && height > 0 && column.overflowY === 'hidden')) &&
  column.flexWrap === 'nowrap' &&
  (style.flexShrink === 0 || keepsContentHeight(style) || (Number.isNaN(height) && !column.maxHeight))

/** Settles a box's height, and makes room for it in its parent. */
export function settle(box: Box, isPicture: boolean): void {
  const { style, parent, flow, padding } = box
  if (box.placement === 'inline' && box.anchor === box) box.usedHeight = flow.bottom
  if (box.placement === 'inline' || !parent) return
  if (style.display.endsWith('table')) flow.table?.close()
  if (flow.rigidWidth > 0 && flow.besideWidth <= flow.rigidWidth) flow.rowWidth = flow.rigidWidth
  flow.breakLine()
  // The margin below its last child may reach out of it, and collapse with its own.
  const inner = Number.isNaN(box.height) && padding.bottom === 0 ? Math.min(flow.margin, Math.max(0, flow.y.tight)) : 0
  if (!Number.isNaN(box.height)) box.usedHeight = exactly(box.height)
  else {
    const asked = (isTabular(style) ? style.height?.(parent.height) : heightByRatio(box, isPicture)) || 0
    const loose = Math.max(flow.y.loose, asked) + (isPicture || style.aspectRatio ? UNKNOWN_HEIGHT : 0)
    box.usedHeight = each({ tight: Math.max((flow.y.tight - inner) / columnsOf(box), asked), loose }, (height) =>
      limitHeight(box, height, parent.height),
    )
  }
  settleAligned(box)
  if (box.placement === 'out-of-flow') return
  const margin = style.marginBottom?.(parent.width.loose) ?? 0
  const inOrder = !parent.flow.isShuffled
  const row = isGrid(parent.style) ? leaveCell(box, parent) : undefined
  const stacks = box.placement === 'block' || (inOrder && isStacked(box, parent)) || row !== undefined
  const gap = stacks && box.placement === 'beside' ? parent.style.rowGap?.(parent.height) || 0 : 0
  const reachesOut = box.usedHeight.tight === flow.y.tight - inner ? inner : 0
  // An empty block lets the margins above and below it collapse into one.
  const above = box.usedHeight.tight + padding.top + padding.bottom === 0 ? flow.margin : 0
  const tight = margin < 0 ? margin : stacks ? Math.max(margin, reachesOut, above) - above : 0
  const below = pair(padding.bottom + gap + tight, padding.bottom + gap + margin)
  const bottom =
    typeof row === 'number' ? plus(parent.flow.y, exactly(row + gap)) : plus(plus(box.top, box.usedHeight), below)
  box.top = ZERO
  const spills = style.overflowY === 'visible' && flow.y.tight - flow.margin > box.usedHeight.loose + padding.bottom
  if (margin < 0 || spills) parent.hasOverlaps = true
  if (inOrder) addSlide(box, parent)
  if (stacks) parent.flow.addBlock(bottom, Math.max(0, tight) + above)
  else standBeside(box, parent, bottom)
}

function heightByRatio({ style, width, placement }: Box, isPicture: boolean): number {
  const isSure = placement === 'block' && !isPicture && width.tight === width.loose
  return isSure && style.aspectRatio ? width.tight / style.aspectRatio : 0
}

/** Makes room for a box that shares its row, and notes how it pushes on what follows. */
function standBeside(box: Box, parent: Box, bottom: Pair): void {
  const { style, padding, width } = box
  const { flow } = parent
  const sides = padding.left + padding.right
  flow.addBeside(bottom, width.tight + sides, style.float)
  const { display, flexDirection, flexWrap } = parent.style
  const isInRows = display.endsWith('flex') && flexDirection === 'row' && flexWrap === 'wrap' && !style.flexGrow
  if ((arranges(parent.style) && (!isInRows || flow.isShuffled)) || style.display === 'table-cell') return
  const isOnLine = style.float === 'none' && !isInRows
  if (isOnLine && box.textLength === 0 && box.flow.isAtStart && !style.verticalAlign) flow.raiseLine(bottom.tight)
  if (!style.width && !(isInRows && style.flexBasis)) return
  if (isOnLine && !wraps(parent.style))
    flow.rigidWidth += parent.style.direction === 'ltr' ? outerWidth(box, parent, 'tight') : 0
  else if (LAYOUTS.every((layout) => outerWidth(box, parent, layout) >= parent.width[layout]))
    flow.fillRow(bottom.tight)
}
