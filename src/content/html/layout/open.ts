import { DARK_CANVAS, TRANSPARENT, WHITE } from '../css/colors.ts'
import type { Style } from '../css/properties.ts'
import { isRoot } from '../css/states.ts'
import { type Element, isSvg } from '../tree.ts'
import { startAligned } from './aligning.ts'
import { applyClips, applyEffects, applyOverflow, applyTransform, isRaised, isTinted } from './appearance.ts'
import { Box } from './box.ts'
import { isControl, isReplaced, withFieldWidth } from './content.ts'
import { FAR, isThin } from './geometry.ts'
import { place, placementOf } from './placing.ts'
import { arranges, columnsOf, isTabular } from './sizing.ts'
import { isOuterSvg, isSvgText, placeInDrawing, withDefaultSize } from './svg.ts'
import { Table } from './table.ts'

/** Lays out the box of an element, or of a pseudo-element if there is none, as far as that goes without its content. */
export function openBox(element: Element | undefined, computed: Style, parent: Box, textLength: number): Box {
  const isDrawing = element !== undefined && isOuterSvg(element)
  const inDrawing = element !== undefined && !isDrawing && isSvg(element)
  let style = computed
  if (isDrawing) style = withDefaultSize(computed, element, parent.width.loose)
  else if (element?.tagName === 'input' && !arranges(parent.style)) style = withFieldWidth(computed, element)
  const box = new Box(style, parent)
  box.textLength = textLength
  if (inDrawing) placeInDrawing(box, element)
  else {
    const atomic = isDrawing || (element !== undefined && (isReplaced(element) || isControl(element)))
    box.placement = placementOf(style, parent.style, atomic)
    place(box, parent)
  }
  applyEffects(box)
  if (inDrawing) box.background = undefined
  applyTransform(box, inDrawing)
  applyClips(box)
  if (element && isRoot(element)) paintCanvas(box)
  else if (element?.tagName === 'body' && parent.canvas) passToRoot(box, parent)
  else if (!inDrawing || !isSvgText(element)) applyOverflow(box)
  if (box.placement !== 'inline' && !inDrawing) arrange(box, parent, element)
  if (!bearsOnText(box, parent)) box.host = parent.host
  return box
}

/** Prepares for content that does not simply flow down from the top of the box. */
function arrange(box: Box, parent: Box, element: Element | undefined): void {
  const { display, writingMode } = box.style
  if (box.placement !== 'out-of-flow') parent.flow.table?.add(box, element)
  if (display.endsWith('table')) box.flow.table = new Table(box, element)
  else if (display !== 'table-cell' && isTabular(box.style)) box.flow.table = parent.flow.table
  startAligned(box)
  // Columns and sideways text are not followed, beyond the room that they make.
  const stretch = writingMode === 'horizontal-tb' ? columnsOf(box) : 1000
  if (stretch === 1) return
  ;[box.space, box.clipper] = [box, undefined]
  if (!isThin(box.view, 8) && box.view.bottom > 0)
    box.view = { ...box.view, bottom: Math.min(FAR, box.view.bottom * stretch) }
}

/** Whether judging the text in a box will take anything from it that its parent does not have. */
function bearsOnText(box: Box, parent: Box): boolean {
  const { style, placement } = box
  const isApart =
    box.space !== parent.space ||
    box.clipper !== parent.clipper ||
    box.scale !== parent.scale ||
    box.alignment !== parent.alignment
  const isStacked = isRaised(box) || isTinted(style) || style.zIndex !== null || style.gridRowStart !== null
  const leavesLines = placement !== 'inline' && parent.layer?.placement === 'inline'
  return box.layer === box || placement === 'out-of-flow' || isApart || isStacked || leavesLines
}

/** A frame is see-through unless it asks for a dark scheme. */
function paintCanvas(root: Box): void {
  root.canvas = root.style.colorScheme === 'dark' ? DARK_CANVAS : root.depth > 1 ? TRANSPARENT : WHITE
  root.layer = root
}

/** The body's background and overflow apply to the whole window, unless the root element has its own. */
function passToRoot(body: Box, root: Box): void {
  if (!root.background) [root.background, body.background] = [body.background, undefined]
  // A page that is as high as the window is scrolled by its scripts, so only a body that is shut counts as clipping.
  if (root.style.overflowY !== 'visible' && body.height < 100) applyOverflow(body)
}
