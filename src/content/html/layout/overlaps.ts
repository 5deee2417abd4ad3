import type { Budget } from '../budget.ts'
import type { Rect } from '../css/clips.ts'
import type { Color } from '../css/colors.ts'
import { append } from '../lists.ts'
import { isTransformed, opacityOf } from './appearance.ts'
import { type Box, type Run, rectOf } from './box.ts'
import { coatsOf, paintOf, type Underlay } from './contrast.ts'
import { heightOf, intersect, LAYOUTS, moved, type Pair, widthOf } from './geometry.ts'
import type { Layout, Painted } from './walk.ts'

/** What lies over and under a run, apart from its ancestors. */
export interface Neighbours {
  covered: boolean
  under: Underlay[]
  /** What lies under it in one of the two layouts, or at a place that is not known. */
  maybeUnder: Underlay[]
}

/** Only the largest in each box are followed, which keeps a chart of ten thousand bars linear. */
const MAX_PER_HOLDER = 24

/** Levels of painting, from appendix E of CSS 2. A `z-index` is a level too. */
const [BACKGROUNDS, TEXT, POSITIONED] = [-0.5, -0.25, 0]

const areaOf = (rect: Rect): number => Math.max(0, widthOf(rect)) * Math.max(0, heightOf(rect))
const isSolid = (coats: Color[][]): boolean => coats.some((coat) => coat.every((color) => color[3] > 0.95))

const isRaised = ({ style }: Box): boolean => style.position !== 'static' || style.opacity < 1 || isTransformed(style)

function paintedRect({ box, shape }: Painted, layout: keyof Pair): Rect {
  const [x, y] = [box.x[layout], box.y[layout]]
  const rect = typeof shape === 'object' ? moved(shape, x, y) : box.rect(layout)
  return box.clipped ? intersect(rect, moved(box.view, x, y)) : rect
}

/** The share of a run that lies inside a rectangle. */
function shareInside(run: Run, rect: Rect, layout: keyof Pair): number {
  const own = rectOf(run, layout)
  return areaOf(intersect(own, rect)) / areaOf(own)
}

/** The level at which a box is painted within `holder`, and how much of it shows by then. */
function stacking(box: Box, holder: Box, base: number, budget: Budget): { level: number; opacity: number } {
  let [level, opacity, isOrdered] = [base, 1, false]
  for (let at: Box | undefined = box; at && at !== holder; at = at.parent) {
    budget.spend(1)
    const { style } = at
    opacity *= style.filter || style.mixBlendMode !== 'normal' ? 0.5 : opacityOf(style)
    if (style.zIndex !== null && (style.position !== 'static' || at.placement === 'beside'))
      [level, isOrdered] = [style.zIndex, true]
    else if (isRaised(at) && (!isOrdered || style.position !== 'relative')) level = POSITIONED
  }
  return { level, opacity }
}

export function findNeighbours({ painted, runs }: Layout, budget: Budget): Map<Run, Neighbours> {
  const byHolder = new Map<Box, Painted[]>()
  for (const item of painted) {
    if (item.holder.hasOverlaps && !item.box.hiddenBy) append(byHolder, item.holder, item)
  }
  const found = new Map<Run, Neighbours>()
  for (const [, items] of [...byHolder].sort(([a], [b]) => a.depth - b.depth)) {
    const size = (item: Painted) => areaOf(paintedRect(item, 'loose'))
    const largest = new Set(items.toSorted((a, b) => size(b) - size(a)).slice(0, MAX_PER_HOLDER))
    for (const item of items) if (largest.has(item)) meetRuns(item, runs, found, budget)
  }
  return found
}

function meetRuns(item: Painted, runs: Run[], found: Map<Run, Neighbours>, budget: Budget): void {
  const { box, holder, shape } = item
  const { style } = box
  const { level, opacity } = stacking(box, holder, shape ? TEXT : BACKGROUNDS, budget)
  const paints = shape ? [[paintOf(style.fill, style, style.fillOpacity)]] : coatsOf(style)
  const coats = paints.map((coat) => coat.map((color) => paintOf(color, style, opacity)))
  const underlay: Underlay = { depth: holder.depth, coats, hasPicture: style.backgroundImage?.picture !== undefined }
  const rects = { tight: paintedRect(item, 'tight'), loose: paintedRect(item, 'loose') }
  // Boxes that share a row are all taken to start at its left, so they would seem to lie on one another.
  const isPlaced =
    shape !== 'unknown' && box.placement !== 'beside' && !style.clipPath && style.backgroundClip !== 'text'

  for (let at = holder.firstRun; at < holder.endRun; at++) {
    if (at === box.firstRun) at = box.endRun
    const run = at < holder.endRun ? runs[at] : undefined
    budget.spend(1)
    if (!run || run.hiddenBy) continue
    const comparable = run.box.space === box.space && shape !== 'unknown'
    const [tight, loose] = comparable
      ? [shareInside(run, rects.tight, 'tight'), shareInside(run, rects.loose, 'loose')]
      : [0.5, 0.5]
    if (!(tight > 0.3 || loose > 0.3)) continue
    const runLevel = stacking(run.box, holder, TEXT, budget).level
    const isSure = isPlaced && tight > 0.9 && loose > 0.9
    const neighbours = found.get(run) ?? { covered: false, under: [], maybeUnder: [] }
    found.set(run, neighbours)
    if (level > runLevel || (level === runLevel && at < box.firstRun)) neighbours.covered ||= isSure && isSolid(coats)
    else if (isSure) neighbours.under.push(underlay)
    else if (run.inDrawing || runLevel !== TEXT || box.placement !== 'beside') neighbours.maybeUnder.push(underlay)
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
