import { type Box, inBox, type Point, type Region } from './geometry.ts'

/** Red, green and blue, each from 0 to 1. */
export type Colour = readonly [number, number, number]

/** Paint at one point. No `colour` means that it is not known: a texture, or a picture that was not decoded. */
export interface Dab {
  colour: Colour | undefined
  alpha: number
}

/** A plain colour, a gradient or a pattern. */
export type Brush = (point: Point) => Dab

/** The clipping paths in force, innermost first. */
export interface Clip {
  region: Region
  outer: Clip | undefined
}

export interface Mask {
  /** The opacity that it gives a point, if that is known. */
  at(point: Point): number | undefined
}

/** What the graphics state does to anything that is drawn. */
export interface Ink {
  brush: Brush
  alpha: number
  /** A canvas composite operation, as pdf.js names PDF's blend modes. */
  blend: string
  clip: Clip | undefined
  mask: Mask | undefined
}

/** A shape or a picture. */
export interface Paint {
  /** Its place in the order of drawing. */
  order: number
  region: Region
  ink: Ink
  /** Present for a picture. Gives nothing if the picture was not decoded. */
  pixelAt: ((point: Point) => Dab | undefined) | undefined
}

export const WHITE: Colour = [1, 1, 1]
export const BLACK: Colour = [0, 0, 0]

export const UNKNOWN: Dab = { colour: undefined, alpha: 1 }
export const CLEAR: Dab = { colour: WHITE, alpha: 0 }

export const PLAIN_WHITE: Brush = () => ({ colour: WHITE, alpha: 1 })

export function plain(hex: string): Brush {
  const dab = { colour: colourOf(hex), alpha: 1 }
  return hex === '#ffffff' ? PLAIN_WHITE : () => dab
}

export const colourOf = (hex: string): Colour =>
  mix((channel) => Number.parseInt(hex.slice(1 + channel * 2, 3 + channel * 2), 16) / 255)

export const mix = (channel: (at: 0 | 1 | 2) => number): Colour => [channel(0), channel(1), channel(2)]

export const brightness = ([r, g, b]: Colour): number => 0.3 * r + 0.59 * g + 0.11 * b

/** The largest difference in any channel. Unlike a ratio of luminances, it sees red on green. */
export const difference = (a: Colour, b: Colour): number =>
  Math.max(Math.abs(a[0] - b[0]), Math.abs(a[1] - b[1]), Math.abs(a[2] - b[2]))

/** ISO 32000-1, table 136. Under any other mode the result counts as unknown. */
const BLENDS: Record<string, (under: number, over: number) => number> = {
  'source-over': (_, over) => over,
  multiply: (under, over) => under * over,
  screen: (under, over) => under + over - under * over,
  darken: Math.min,
  lighten: Math.max,
  difference: (under, over) => Math.abs(under - over),
}

/** The colour at a point once `ink` is laid over `under`. What is unknown stays so until something opaque hides it. */
export function lay(under: Colour | undefined, ink: Ink, point: Point, dab = ink.brush(point)) {
  const masked = ink.mask ? ink.mask.at(point) : 1
  const alpha = ink.alpha * dab.alpha * (masked ?? 1)
  const { colour } = dab
  const blend = BLENDS[ink.blend]
  if (alpha === 0) return under
  if (!colour || !blend || masked === undefined) return undefined
  if (!under) return alpha === 1 && ink.blend === 'source-over' ? colour : undefined
  return mix((at) => under[at] + (blend(under[at], colour[at]) - under[at]) * alpha)
}

export const composite = (under: Colour | undefined, paints: Paint[], point: Point): Colour | undefined =>
  paints.reduce((below, { ink, pixelAt }) => lay(below, ink, point, pixelAt && (pixelAt(point) ?? UNKNOWN)), under)

const CELLS = 24
/** What any page may cost to judge, before its words add their share. */
export const FREE_TESTS = 500_000

/** Everything but text that a page draws, indexed by a grid so that a point is tested against its neighbours only. */
export class Canvas {
  readonly box: Box
  readonly paints: Paint[] = []
  /** The cost so far of testing points against paints and clips. */
  tests = 0
  readonly #cells: Paint[][] = []

  constructor(box: Box) {
    this.box = box
  }

  add(paint: Paint): void {
    this.paints.push(paint)
    const [left, top, right, bottom] = paint.region.box
    for (let row = this.#cell(top, 1); row <= this.#cell(bottom, 1); row++) {
      for (let column = this.#cell(left, 0); column <= this.#cell(right, 0); column++) {
        const at = row * CELLS + column
        this.#cells[at] ??= []
        this.#cells[at].push(paint)
      }
    }
  }

  /** What is drawn at a point, from the bottom up. */
  at(point: Point): Paint[] {
    const near = inBox(this.box, point) && this.#cells[this.#cell(point[1], 1) * CELLS + this.#cell(point[0], 0)]
    return (near || []).filter(({ region, ink }) => this.#holds(region, point) && this.unclipped(ink.clip, point))
  }

  /** All that is drawn at a point, as one dab. How far black and white paper differ under it tells its opacity. */
  dabAt(point: Point): Dab {
    const paints = this.at(point)
    const [onBlack, onWhite] = [composite(BLACK, paints, point), composite(WHITE, paints, point)]
    if (!onBlack || !onWhite) return UNKNOWN
    const alpha = 1 - difference(onBlack, onWhite)
    return alpha === 0 ? CLEAR : { colour: mix((at) => onBlack[at] / alpha), alpha }
  }

  unclipped(clip: Clip | undefined, point: Point): boolean {
    for (let next = clip; next; next = next.outer) if (!this.#holds(next.region, point)) return false
    return true
  }

  #holds(region: Region, point: Point): boolean {
    this.tests += inBox(region.box, point) ? region.cost : 1
    return region.contains(point)
  }

  #cell(position: number, axis: 0 | 1): number {
    const [from, to] = [this.box[axis], this.box[axis + 2] as number]
    return Math.min(CELLS - 1, Math.max(0, Math.floor(((position - from) / (to - from)) * CELLS)))
  }
}
