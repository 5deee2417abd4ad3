import { DARK_CANVAS, TRANSPARENT, WHITE } from '../css/colors.ts'
import type { Style } from '../css/properties.ts'
import { isRoot } from '../css/states.ts'
import { type Element, isSvg } from '../tree.ts'
import { applyClips, applyEffects, applyOverflow, applyTransform, isRaised, isTinted } from './appearance.ts'
import { Box } from './box.ts'
import { isControl, isReplaced, withFieldWidth } from './content.ts'
import { place, placementOf } from './placing.ts'
import { arranges } from './sizing.ts'
import { isOuterSvg, isSvgText, placeInDrawing, withDefaultSize } from './svg.ts'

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
  if (!bearsOnText(box, parent)) box.host = parent.host
  return box
}

/** Whether judging the text in a box will take anything from it that its parent does not have. */
function bearsOnText(box: Box, parent: Box): boolean {
  const { style, placement } = box
  const isApart = box.space !== parent.space || box.clipper !== parent.clipper || box.scale !== parent.scale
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
