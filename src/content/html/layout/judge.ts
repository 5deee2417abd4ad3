import type { Budget } from '../budget.ts'
import { isAlignedAway } from './aligning.ts'
import { type Legibility, legibilityOf } from './contrast.ts'
import { heightOf, intersect, LAYOUTS } from './geometry.ts'
import { findNeighbours, isBuried, type Neighbours } from './overlaps.ts'
import { type Layout, type Run, rectOf } from './pieces.ts'
import { isSlit, LEAST_OF_A_LINE, SMALLEST_FONT } from './sight.ts'

/** Nobody scrolls through this many blank pixels to see whether more is coming. */
const BLANK_STRETCH = 5000
/** In characters. */
const LONG_PAGE = 1000

const lengthOf = (runs: Run[]): number => runs.reduce((sum, { text }) => sum + text.length, 0)

/** Decides for each run whether a person sees it. Everyday reasons come first, since a newsletter's preview line has all. */
export function judge(layout: Layout, budget: Budget): void {
  const { runs } = layout
  let reach = 0
  for (const run of runs) {
    const isFarDown = run.box.pushedDown > BLANK_STRETCH && rectOf(run, 'tight').top > reach + BLANK_STRETCH
    run.hiddenBy ??= isCutOff(run) || isAlignedAway(run) ? 'clipped' : isFarDown ? 'off-screen' : undefined
    if (!run.hiddenBy) reach = Math.max(reach, rectOf(run, 'loose').bottom)
  }
  const neighbours = findNeighbours(layout, budget)
  const covered: Run[] = []
  for (const run of runs) {
    if (run.hiddenBy) continue
    const near = neighbours.get(run)
    const legibility = isTiny(run) ? undefined : bestLegibility(run, near, budget)
    if (legibility !== 'legible') {
      run.hiddenBy = legibility ? 'low-contrast' : 'tiny-text'
      run.unusual = legibility !== 'doubtful'
    } else if (near?.covered || isBuried(run, budget)) covered.push(run)
  }
  const shown = lengthOf(runs.filter((run) => !run.hiddenBy))
  // A sheet over a whole long page is a loading screen, which a script takes away.
  if (lengthOf(covered) < Math.max(shown, LONG_PAGE)) for (const run of covered) run.hiddenBy = 'covered'
  // A long page that is mostly unreadable over a picture gets its contrast from that picture.
  const doubtful = runs.filter((run) => run.hiddenBy === 'low-contrast' && !run.unusual)
  if (lengthOf(doubtful) > Math.max(shown, LONG_PAGE)) for (const run of doubtful) run.hiddenBy = undefined
}

/** Whether a run falls outside a clipping box whose size was not known when the run was placed. */
function isCutOff(run: Run): boolean {
  const { clipper, space } = run.box
  if (clipper?.shownWidth) return isSlit(clipper.shownWidth(), run.text, run.style.fontSize)
  if (!clipper || clipper.space !== space) return false
  const least = LEAST_OF_A_LINE * run.style.fontSize
  return LAYOUTS.every((layout) => heightOf(intersect(rectOf(run, layout), clipper.rect(layout))) < least)
}

function isTiny({ style, box, text }: Run): boolean {
  const size = style.fontSize * box.scale * Math.min(1, 2 * (style.fontSizeAdjust ?? 1))
  const squeeze = -(style.letterSpacing ?? 0) - (style.wordSpacing ?? 0) / 6
  const isPiledUp = squeeze > 0.35 * style.fontSize && text.trim().length > 1
  return size < SMALLEST_FONT || isPiledUp
}

function bestLegibility(run: Run, near: Neighbours | undefined, budget: Budget): Legibility {
  const under = near?.under ?? []
  const plain = legibilityOf(run, under, budget)
  if (plain === 'legible' || !near) return plain
  const helps = near.maybeUnder.some((underlay) => legibilityOf(run, [...under, underlay], budget) === 'legible')
  return helps ? 'legible' : plain
}
