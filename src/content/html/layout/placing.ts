import { VIEWPORT } from '../css/numbers.ts'
import type { Style } from '../css/properties.ts'
import { enterAligned } from './aligning.ts'
import { isTransformed } from './appearance.ts'
import type { Box, Placement } from './box.ts'
import { Flow } from './flow.ts'
import { each, exactly, minus, type Pair, pair, plus, ZERO } from './geometry.ts'
import { enterGrid, isGrid } from './grid.ts'
import { arranges, guessSize, innerPadding, isTabular, lengthIn, limitHeight, setPadding, setSize } from './sizing.ts'
import { enterSlide, leadsRow } from './slides.ts'

/** The most that is allowed for a height that nothing on the page states, such as a picture's. */
export const UNKNOWN_HEIGHT = 1000

export const isInlineLevel = (display: string): boolean =>
  display !== 'block' && (display === 'inline' || /inline|^(?:contents|ruby|math)/.test(display))

/** `atomic` is for elements that are one box even when inline, such as pictures and form controls. */
export function placementOf(style: Style, parent: Style, atomic: boolean): Placement {
  const { display, position } = style
  if (display === 'contents') return 'inline'
  if (position === 'absolute' || position === 'fixed') return 'out-of-flow'
  if (style.float !== 'none' || display === 'table-cell' || arranges(parent)) return 'beside'
  if (display === 'inline' || display === 'math' || display.startsWith('ruby')) return atomic ? 'beside' : 'inline'
  return isInlineLevel(display) ? 'beside' : 'block'
}

const takesFullHeight = ({ height }: Style): boolean => (height?.(1e6) ?? 0) >= 1e6

export function place(box: Box, parent: Box): void {
  const { style, placement } = box
  if (style.display === 'contents') {
    parent.flow.items = Number.NaN
    return
  }
  if (placement === 'inline') {
    box.flow.indent += (style.marginLeft?.(parent.width.loose) ?? 0) + style.paddingLeft(parent.width.loose)
  } else {
    if (placement === 'out-of-flow') placeOutOfFlow(box, parent)
    else placeInFlow(box, parent)
    box.flow = new Flow(box.width, style.textIndent(box.width.loose))
    if (placement === 'block' && box.padding.top === 0)
      box.flow.margin = Math.max(parent.flow.margin, style.marginTop?.(parent.width.loose) ?? 0)
  }
  if (style.position === 'relative') offset(box, parent)
  if (style.position !== 'static') [box.anchor, box.positionedAt] = [box, box.depth]
}

function offset(box: Box, parent: Box): void {
  const { left, right, top, bottom } = box.style
  const x = left ? lengthIn(left, parent.width) : minus(ZERO, lengthIn(right, parent.width))
  const y = (top ? top(parent.height) : -(bottom?.(parent.height) ?? 0)) || 0
  if (!x.loose && !y) return
  box.move(x, exactly(y))
  box.pushedDown += y
  parent.hasOverlaps = true
}

function placeInFlow(box: Box, parent: Box): void {
  const { style } = box
  const { flow, width: whole } = parent
  const isBlock = box.placement === 'block'
  if (isBlock) flow.breakLine()
  const [before, after] = [lengthIn(style.marginLeft, whole), lengthIn(style.marginRight, whole)]
  const margin = style.marginTop?.(whole.loose) ?? 0
  if (style.order && arranges(parent.style)) flow.shuffle()
  // A negative margin is how a column is pulled up beside a float that fills the row.
  if (isBlock || (before.loose >= 0 && after.loose >= 0)) flow.leaveFullRow()
  if (isBlock || style.float !== 'none') flow.clear(style.clear, isBlock ? margin : 0)
  if (isGrid(parent.style)) enterGrid(box, parent)
  const room = minus(whole, plus(before, after))
  const padding = setPadding(box, whole.loose)
  setSize(box, whole, parent.height, room, isBlock && !isTabular(style))

  if (isBlock && takesFullHeight(style)) box.stretchesTo = parent.stretchesTo

  const x = plus(startOf(box, parent, before, after), exactly(padding.left))
  const collapsed = margin > 0 ? Math.min(margin, flow.margin) : 0
  box.top = plus(flow.y, pair(margin - collapsed + padding.top, margin + padding.top))
  box.move(x, box.top)
  if (!isBlock) enterAligned(box, parent)
  if (margin < 0 || isGrid(parent.style)) parent.hasOverlaps = true
}

/** Where a box in the flow starts across its parent, given its left and right margins. */
function startOf(box: Box, parent: Box, before: Pair, after: Pair): Pair {
  const { style, padding } = box
  const { flow, width: whole, style: container } = parent
  const isBlock = box.placement === 'block'
  const isKnown = !isBlock && (enterSlide(box, parent) || leadsRow(box, parent))
  // Items that grow, or that their container spreads out, may begin as far along as their own content allows.
  const isSpread = !isBlock && (style.flexGrow > 0 || container.justifyContent !== 'normal' || isGrid(container))
  const room = whole.loose - Math.max(0, before.loose + after.loose)
  const slack = Math.max(0, room - box.width[isSpread ? 'tight' : 'loose'] - padding.left - padding.right)
  if (isBlock) {
    if (!style.marginLeft) return exactly(style.marginRight ? slack : slack / 2)
    return style.direction === 'rtl' || style.textAlign !== 'start' ? plus(before, pair(0, slack)) : before
  }
  if (style.float === 'right' && after.loose < -whole.loose) return minus(whole, plus(after, box.width))
  if (container.flexDirection === 'row-reverse') return plus(before, pair(0, slack))
  const indent = style.float === 'none' ? Math.min(flow.indent, 0) : 0
  const furthest = Math.max(isKnown ? 0 : slack, flow.besideWidth, flow.rigidWidth)
  return plus(before, pair(indent + flow.rigidWidth, indent + furthest))
}

function placeOutOfFlow(box: Box, parent: Box): void {
  const { style } = box
  const anchor = style.position === 'fixed' ? parent.fixedAnchor : parent.anchor
  const frame = innerPadding(anchor)
  const whole = plus(anchor.width, exactly(frame.left + frame.right))
  const isGuess = Number.isNaN(anchor.height) || anchor.placement === 'inline'
  const wholeHeight = isGuess ? Number.NaN : anchor.height + frame.top + frame.bottom
  const left = plus(lengthIn(style.left, whole), lengthIn(style.marginLeft, whole))
  const right = plus(lengthIn(style.right, whole), lengthIn(style.marginRight, whole))
  const [above, below] = [style.marginTop?.(whole.loose) ?? 0, style.marginBottom?.(whole.loose) ?? 0]
  const padding = setPadding(box, whole.loose)
  setSize(box, whole, wholeHeight, minus(whole, plus(left, right)), style.left !== null && style.right !== null)
  if (style.top && style.bottom && !style.height) {
    const between = wholeHeight - style.top(wholeHeight) - style.bottom(wholeHeight) - padding.top - padding.bottom
    if (!isGuess) box.height = limitHeight(box, between, wholeHeight)
    else if (style.bottom(0) <= 0) box.stretchesTo = anchor
  } else if (isGuess && takesFullHeight(style)) box.stretchesTo = anchor

  // Only a containing block clips what is positioned in it; the boxes in between do not.
  const [staticX, staticY] = [minus(parent.x, anchor.x), plus(minus(parent.y, anchor.y), parent.flow.y)]
  ;[box.x, box.y, box.clipped, box.clipper] = [anchor.x, anchor.y, anchor.clipped, anchor.clipper]
  const pinned = !anchor.parent && style.position === 'fixed' && (style.top || style.bottom)
  box.view = pinned ? { ...anchor.view, bottom: VIEWPORT.height } : anchor.view
  box.alignment = anchor.alignment?.container === anchor ? undefined : anchor.alignment
  anchor.hasOverlaps = true
  if ((style.zIndex ?? 0) < 0) parent.hasOverlaps = true

  const size = guessSize(box)
  let x = plus(staticX, left)
  if (style.left && style.right && !style.marginLeft && !style.marginRight)
    x = plus(
      left,
      each(minus(whole, plus(left, right)), (room) => Math.max(0, room - size.width) / 2 - frame.left),
    )
  else if (style.left) x = minus(left, exactly(frame.left))
  else if (style.right) x = minus(minus(whole, right), exactly(size.width + frame.left))

  const guess = isGuess ? guessSize(anchor).height : wholeHeight
  const heights: Pair = { tight: guess, loose: isGuess ? guess + UNKNOWN_HEIGHT : guess }
  const start = anchor.placement === 'inline' ? anchor.flow.y : exactly(-frame.top)
  const { top, bottom } = style
  let y = plus(staticY, exactly(above))
  if (top || bottom) {
    const edge = each(heights, (height) => {
      const lowest = height - (bottom?.(height) ?? 0) - below - size.height
      if (!top) return lowest
      return bottom && style.height && !style.marginTop && !style.marginBottom
        ? (top(height) + lowest) / 2
        : top(height) + above
    })
    y = plus(start, edge)
    box.pushedDown += edge.tight
    if (edge.tight !== edge.loose) [box.space, box.clipper] = [box, undefined]
  }
  box.move(plus(x, exactly(padding.left)), plus(y, exactly(padding.top)))
  // A box that stands on its lower edge grows upward, by more than was guessed if it holds more than text.
  if (bottom && !top && Number.isNaN(box.height) && !isTransformed(style) && box.view.bottom >= size.height / 2)
    box.view = { ...box.view, bottom: box.view.bottom + UNKNOWN_HEIGHT }
}
