import type { Budget } from '../budget.ts'
import { type Color, TRANSPARENT, WHITE } from '../css/colors.ts'
import { BLEND_MODES, type Shadow } from '../css/effects.ts'
import type { Style } from '../css/properties.ts'
import { BLUR_LIMIT, opacityOf } from './appearance.ts'
import type { Box } from './box.ts'
import { heightOf, intersect, LAYOUTS, widthOf } from './geometry.ts'
import { type Run, rectOf } from './pieces.ts'

/** Something that is painted under a run, though it is not one of the run's ancestors. */
export interface Underlay {
  /** The depth of the box that holds both. */
  depth: number
  /** Its colours, topmost first. Where there are several for one coat, as in a gradient, any may be under the text. */
  coats: Color[][]
  hasPicture: boolean
}

/** `doubtful` is illegible as far as can be told, but with a picture, a shadow or a neighbour that might help. */
export type Legibility = 'legible' | 'doubtful' | 'illegible'

type Blend = (below: number, above: number) => number

/** As a WCAG contrast ratio. #ebebeb on white is just below it, and #ddd on white is well above. */
const LEAST_CONTRAST = 1.2
/** Colours of equal lightness can still be told apart if one channel differs by this much. */
const OTHER_HUE = 0.4

const faded = ([red, green, blue, alpha]: Color, opacity: number): Color => [red, green, blue, alpha * opacity]

const distance = (a: Color, b: Color): number =>
  Math.max(Math.abs(a[0] - b[0]), Math.abs(a[1] - b[1]), Math.abs(a[2] - b[2]))

function luminance(color: Color): number {
  const linear = (channel: number) => (channel <= 0.04045 ? channel / 12.92 : ((channel + 0.055) / 1.055) ** 2.4)
  return 0.2126 * linear(color[0]) + 0.7152 * linear(color[1]) + 0.0722 * linear(color[2])
}

function differ(a: Color, b: Color): boolean {
  if (distance(a, b) > OTHER_HUE) return true
  const [one, other] = [luminance(a) + 0.05, luminance(b) + 0.05]
  return Math.max(one, other) / Math.min(one, other) >= LEAST_CONTRAST
}

/** Compositing and Blending 1, section 5.1. */
function over(above: Color, below: Color, blend?: Blend): Color {
  if (below[3] === 0 || (above[3] === 1 && !blend)) return above
  if (above[3] === 0) return below
  const alpha = above[3] + below[3] * (1 - above[3])
  const mix = (at: 0 | 1 | 2): number => {
    const source = blend ? (1 - below[3]) * above[at] + below[3] * blend(below[at], above[at]) : above[at]
    return (source * above[3] + below[at] * below[3] * (1 - above[3])) / alpha
  }
  return [mix(0), mix(1), mix(2), alpha]
}

/** The coats of a background, topmost first. */
export function coatsOf({
  backgroundColor,
  backgroundImage,
  backgroundSize,
  backgroundRepeat,
  boxShadow,
}: Style): Color[][] {
  const coats = boxShadow?.fill ? [[boxShadow.fill]] : []
  const tiles = backgroundRepeat === 'repeat'
  if (backgroundImage?.stops.length && backgroundSize !== 'nothing' && (tiles || backgroundSize !== 'sliver')) {
    coats.push(tiles || backgroundSize === 'all' ? backgroundImage.stops : [...backgroundImage.stops, TRANSPARENT])
  }
  coats.push([backgroundColor])
  return coats
}

export const paintOf = (paint: Color | 'currentcolor', style: Style, opacity = 1): Color =>
  faded(paint === 'currentcolor' ? style.color : paint, opacity)

/** A pixel in a letter and a pixel beside it, as the layers under them are added one by one. */
class Pixels {
  ink: Color
  paper: Color = TRANSPARENT
  blend: Blend | undefined

  constructor(ink: Color) {
    this.ink = ink
  }

  get isOpaque(): boolean {
    return this.paper[3] > 0.999
  }

  /** Of the colours that a coat may have, takes the one on which the text shows best. */
  addCoat(colors: Color[], underInkOnly = false): void {
    const { ink, paper, blend } = this
    let best = -1
    for (const color of colors) {
      const [newInk, newPaper] = [over(ink, color, blend), underInkOnly ? paper : over(paper, color, blend)]
      const shown = colors.length > 1 ? distance(over(newInk, WHITE), over(newPaper, WHITE)) : 0
      if (shown > best) [best, this.ink, this.paper] = [shown, newInk, newPaper]
    }
    if (this.paper !== paper) this.blend = undefined
  }

  /** The window's own colour is outside the page: nothing blends with it, and no filter reaches it. */
  addCanvas(color: Color): void {
    this.blend = undefined
    this.addCoat([color])
  }

  addEffects(style: Style): void {
    for (const { recolor } of style.filter ?? []) {
      if (recolor) [this.ink, this.paper] = [recolor(this.ink), recolor(this.paper)]
    }
    const opacity = opacityOf(style)
    if (opacity < 1) [this.ink, this.paper] = [faded(this.ink, opacity), faded(this.paper, opacity)]
    this.blend = BLEND_MODES.get(style.mixBlendMode) ?? this.blend
  }
}

/** Text can lie outside the box that it belongs to, and then that box's background is not behind it. */
function liesOn(run: Run, box: Box, budget: Budget): boolean {
  if (box.placement === 'inline') return isOnItsLines(run, box, budget)
  if (box.canvas || box.space !== run.box.space) return true
  return LAYOUTS.some((layout) => {
    const shared = intersect(rectOf(run, layout), box.rect(layout))
    return widthOf(shared) > 1 && heightOf(shared) > run.style.fontSize / 3
  })
}

/** A block inside an inline box breaks out of it. */
function isOnItsLines(run: Run, inline: Box, budget: Budget): boolean {
  let outermost: Box | undefined
  for (let box: Box | undefined = run.box; box && box.depth > inline.depth; box = box.parent) {
    budget.spend(1)
    if (box.placement !== 'inline') outermost = box
  }
  return !outermost || (outermost.placement === 'beside' && outermost.style.float === 'none')
}

function showsInk(ink: Color, run: Run, underlays: Underlay[], budget: Budget): Legibility {
  const pixels = new Pixels(ink)
  let doubt = false
  let pending = underlays.length - 1
  for (let layer = run.box.layer; layer && (layer.tinted || !pixels.isOpaque); layer = layer.parent?.layer) {
    budget.spend(2)
    for (let under = underlays[pending]; under && under.depth >= layer.depth; under = underlays[--pending]) {
      doubt ||= under.hasPicture
      for (const coat of under.coats) pixels.addCoat(coat)
    }
    const { background, canvas } = layer
    doubt ||= !pixels.isOpaque && run.box.positionedAt >= layer.depth
    if (background && liesOn(run, layer, budget)) {
      doubt ||= !pixels.isOpaque && background.backgroundImage?.picture !== undefined
      budget.spend(background.backgroundImage?.stops.length ?? 0)
      for (const coat of coatsOf(background)) pixels.addCoat(coat, background.backgroundClip === 'text')
    }
    if (layer.tinted) pixels.addEffects(layer.style)
    if (canvas) pixels.addCanvas(canvas)
  }
  if (differ(over(pixels.ink, WHITE), over(pixels.paper, WHITE))) return 'legible'
  return doubt ? 'doubtful' : 'illegible'
}

/** The colours other than its fill in which the shapes of a run's letters are drawn. */
function outlinesOf({ style, kind, box }: Run, fill: Color): Color[] {
  const inDrawing = kind === 'svg-text'
  const dropped = box.layer?.style.filter?.flatMap(({ shadow }) => (shadow && fill[3] > 0.5 ? shadow : [])) ?? []
  // A soft shadow outlines solid letters, but by itself it is a smudge.
  const softest = style.fontSize * (fill[3] > 0.5 ? 1 : 2 * BLUR_LIMIT)
  const shows = ({ blur, distance }: Shadow) =>
    blur <= softest && distance < 100 && (blur + distance > 0 || fill[3] < 1)
  const outlines = [...(style.textShadow ?? []), ...dropped].filter(shows).map(({ color }) => color)
  if (inDrawing && style.strokeWidth > 0) outlines.push(paintOf(style.stroke, style, style.strokeOpacity))
  if (!inDrawing && style.textStrokeWidth > 0) outlines.push(paintOf(style.textStrokeColor, style))
  return outlines
}

/** Whether a run stands out from what is really behind it. `underlays` are in the order of painting. */
export function legibilityOf(run: Run, underlays: Underlay[], budget: Budget): Legibility {
  const { style } = run
  const fill =
    run.kind === 'svg-text' ? paintOf(style.fill, style, style.fillOpacity) : paintOf(style.textFillColor, style)
  const plain = showsInk(fill, run, underlays, budget)
  if (plain === 'legible') return plain
  if (outlinesOf(run, fill).some((ink) => showsInk(ink, run, underlays, budget) === 'legible')) return 'legible'
  return style.textShadow ? 'doubtful' : plain
}
