import { append } from '../../maps.ts'
import { type Budget, BYTES } from '../budget.ts'
import type { Rect } from '../css/clips.ts'
import type { Color } from '../css/colors.ts'
import { isRaised, isTransformed, opacityOf } from './appearance.ts'
import type { Box } from './box.ts'
import { coatsOf, paintOf, type Underlay } from './contrast.ts'
import { grown, heightOf, intersect, LAYOUTS, moved, type Pair, widthOf } from './geometry.ts'
import { fillsCell, hasCell, sharesCell } from './grid.ts'
import { type Layout, type Painted, type Run, rectOf } from './pieces.ts'

/** What lies over and under a run, apart from its ancestors. */
export interface Neighbours {
  covered: boolean
  under: Underlay[]
  /** What lies under it in one of the two layouts, or at a place that is not known. */
  maybeUnder: Underlay[]
}

/** Paint, and the text that it is compared with: that in `holder`, apart from that in `inner`. */
interface Meeting extends Painted {
  inner?: Box
}

const LEAST_OVERLAY = { width: 100, height: 10 }
const MAX_WRAPPERS = 3

/** Only the largest in each box are followed, which keeps a chart of ten thousand bars linear. */
const MAX_PER_HOLDER = 24

/** Levels of painting, from appendix E of CSS 2. A `z-index` is a level too. */
const [BACKGROUNDS, TEXT, OUTLINES, POSITIONED] = [-0.5, -0.25, -0.1, 0]

const areaOf = (rect: Rect): number => Math.max(0, widthOf(rect)) * Math.max(0, heightOf(rect))
const isSolid = (coats: Color[][]): boolean => coats.some((coat) => coat.every((color) => color[3] > 0.95))

const isMoved = ({ style }: Box): boolean =>
  isTransformed(style) ||
  (style.position !== 'static' && (style.left ?? style.top ?? style.right ?? style.bottom) !== null)

function paintedRect({ box, shape, trim }: Painted, layout: keyof Pair): Rect {
  const rect = typeof shape === 'object' ? moved(shape, box.x[layout], box.y[layout]) : box.rect(layout)
  // A box's own overflow does not cut its border, or what it paints outside that.
  const { clipped, view, x, y } = trim && trim.kind !== 'screen' ? clipperOfTrim(box) : box
  const whole = trim ? grown(rect, trim.outer) : rect
  return clipped ? intersect(whole, moved(view, x[layout], y[layout])) : whole
}

const clipperOfTrim = (box: Box): Box => (box.style.clip ? box : (box.parent ?? box))

/** Gives the share of a run that an item paints over or under. */
function shareOf(item: Painted, layout: keyof Pair): (run: Run) => number {
  const rect = paintedRect(item, layout)
  const hole = item.trim?.hole && intersect(rect, grown(item.box.rect(layout), item.trim.hole))
  return (run) => shareInside(run, rect, layout) - (hole ? shareInside(run, hole, layout) : 0)
}

/** The child of `holder` that a run is in, unless the run is placed apart from it. */
function itemOf(run: Run, holder: Box, budget: Budget): Box | undefined {
  for (let box: Box | undefined = run.box; box && box.placement !== 'out-of-flow'; box = box.parent) {
    budget.spend(1)
    if (box.depth <= holder.depth + 1) return box.parent === holder ? box : undefined
  }
  return undefined
}

/** The share of a run that lies inside a rectangle. */
function shareInside(run: Run, rect: Rect, layout: keyof Pair): number {
  const own = rectOf(run, layout)
  return areaOf(intersect(own, rect)) / areaOf(own)
}

/** The level at which a box is painted within `holder`, and how much of it shows by then. */
function stacking(box: Box, holder: Box, base: number, budget: Budget): { level: number; opacity: number } {
  let [level, opacity, isOrdered] = [base, 1, false]
  for (let at: Box | undefined = box; at && at.depth > holder.depth; at = at.parent) {
    budget.spend(1)
    const { style } = at
    opacity *= style.filter || style.mixBlendMode !== 'normal' ? 0.5 : opacityOf(style)
    if (style.zIndex !== null && (style.position !== 'static' || at.placement === 'beside'))
      [level, isOrdered] = [style.zIndex, true]
    else if (isRaised(at) && (!isOrdered || style.position !== 'relative')) level = POSITIONED
  }
  return { level, opacity }
}

/** An overlay may sit in a wrapper that is positioned for it, or reach up out of one. It meets the text around that. */
function beyondHolder(item: Painted): Meeting[] {
  const meetings: Meeting[] = []
  let inner = item.holder
  if (!inner.hasOverlaps && inner.placement !== 'out-of-flow') return meetings
  const rect = paintedRect(item, 'loose')
  if (item.shape === 'unknown' || widthOf(rect) < LEAST_OVERLAY.width || heightOf(rect) < LEAST_OVERLAY.height)
    return meetings
  for (let { holder } = inner; holder && meetings.length < MAX_WRAPPERS; inner = holder, holder = holder.holder) {
    if (inner.placement !== 'out-of-flow' && rect.top > inner.rect('loose').top - LEAST_OVERLAY.height) break
    meetings.push({ ...item, holder, inner })
  }
  return meetings
}

export function findNeighbours({ painted, runs }: Layout, budget: Budget): Map<Run, Neighbours> {
  const byHolder = new Map<Box, Meeting[]>()
  for (const item of painted) {
    if (item.box.hiddenBy) continue
    if (item.holder.hasOverlaps) append(byHolder, item.holder, item)
    for (const wider of beyondHolder(item)) append(byHolder, wider.holder, wider)
  }
  const found = new Map<Run, Neighbours>()
  for (const [, items] of [...byHolder].sort(([a], [b]) => a.depth - b.depth)) {
    for (const item of largestOf(items)) meetRuns(item, runs, found, budget)
  }
  return found
}

/** Keeps them in the order of painting. */
function largestOf(items: Meeting[]): Meeting[] {
  if (items.length <= MAX_PER_HOLDER) return items
  const sized = items.map((item, at) => ({ item, at, area: areaOf(paintedRect(item, 'loose')) }))
  const largest = sized.sort((a, b) => b.area - a.area).slice(0, MAX_PER_HOLDER)
  return largest.sort((a, b) => a.at - b.at).map(({ item }) => item)
}

function meetRuns(item: Meeting, runs: Run[], found: Map<Run, Neighbours>, budget: Budget): void {
  const { box, holder, shape, trim } = item
  const { style } = box
  const [isOutline, inCell] = [trim?.kind === 'outline', !shape && !trim && hasCell(box)]
  const apart = item.inner ?? (isOutline ? undefined : box)
  // The items of a grid are painted whole, one after the other, as shapes are.
  const { level, opacity } = stacking(box, holder, isOutline ? OUTLINES : shape || inCell ? TEXT : BACKGROUNDS, budget)
  const color = shape ? paintOf(style.fill, style, style.fillOpacity) : trim?.color
  const paints = color ? [[color]] : coatsOf(style)
  const coats = paints.map((coat) => coat.map((color) => paintOf(color, style, opacity)))
  const underlay: Underlay = { depth: holder.depth, coats, hasPicture: style.backgroundImage?.picture !== undefined }
  const shares = { tight: shareOf(item, 'tight'), loose: shareOf(item, 'loose') }
  // Boxes that share a row are all taken to start at its left, so they would seem to lie on one another.
  const isPlaced = shape !== 'unknown' && box.placement !== 'beside'
  const isWhole = !style.clipPath && style.backgroundClip !== 'text'

  for (let at = holder.firstRun; at < holder.endRun; at++) {
    if (at === apart?.firstRun) at = apart.endRun
    const run = at < holder.endRun ? runs[at] : undefined
    budget.spend(1)
    if (!run || run.hiddenBy) continue
    const comparable = run.box.space === box.space && shape !== 'unknown'
    const [tight, loose] = comparable ? [shares.tight(run), shares.loose(run)] : [0.5, 0.5]
    const other = inCell ? itemOf(run, holder, budget) : undefined
    const mate = other && sharesCell(box, other) ? other : undefined
    if (!(mate || tight > 0.3 || loose > 0.3) || (item.inner && !comparable)) continue
    const runLevel = stacking(run.box, holder, TEXT, budget).level
    const fills = mate ? comparable && !isMoved(box) && !isMoved(mate) && fillsCell(box, mate) : undefined
    const isSure = isWhole && (fills ?? (isPlaced && tight > 0.9 && loose > 0.9))
    const neighbours = found.get(run) ?? { covered: false, under: [], maybeUnder: [] }
    budget.keep(found.has(run) ? BYTES.neighbour : 2 * BYTES.neighbour)
    found.set(run, neighbours)
    if (level > runLevel || (level === runLevel && at < box.firstRun)) neighbours.covered ||= isSure && isSolid(coats)
    else if (trim?.kind === 'screen') continue
    else if (isSure) neighbours.under.push(underlay)
    else if (mate || run.kind === 'svg-text' || runLevel !== TEXT || box.placement !== 'beside')
      neighbours.maybeUnder.push(underlay)
  }
}

/** Whether a negative `z-index` has put a run behind the background of one of its own ancestors. */
export function isBuried(run: Run, budget: Budget): boolean {
  for (let box = run.box.sunk?.parent; box && !box.canvas; box = box.parent) {
    budget.spend(1)
    const { style, background, space } = box
    if (style.position === 'relative' || style.position === 'absolute' ? style.zIndex !== null : isRaised(box)) break
    if (style.isolation === 'isolate' || style.filter || style.opacity < 1 || isTransformed(style)) break
    if (!background || !isSolid(coatsOf(background)) || space !== run.box.space) continue
    const cover = box
    if (LAYOUTS.every((layout) => shareInside(run, cover.rect(layout), layout) > 0.9)) return true
  }
  return false
}
