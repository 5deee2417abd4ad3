import { type Box, inBox, type Matrix, type Point, unapply } from './geometry.ts'
import { type Brush, CLEAR, colourOf, type Dab, difference, mix, UNKNOWN } from './paint.ts'

type Stop = [offset: number, colour: string]

/** A shading, as pdf.js gives it. A mesh has four bytes of colour for each corner. */
export type Shading =
  | ['RadialAxial', 'axial' | 'radial', Box | null, Stop[], from: Point, to: Point, r0: number, r1: number]
  | ['Mesh', type: number, corners: unknown, colours: Uint8Array, count: number, bounds: Box | null]

/** How far from one circle to the other lies the last circle that passes through a point (ISO 32000-1, 8.7.4.5.4). */
function alongCircles([x, y]: Point, [dx, dy]: Point, radius: number, growth: number): number | undefined {
  const [a, b, c] = [dx * dx + dy * dy - growth ** 2, x * dx + y * dy + radius * growth, x * x + y * y - radius ** 2]
  const roots = a === 0 ? [c / (2 * b)] : [1, -1].map((sign) => (b + sign * Math.sqrt(b * b - a * c)) / a)
  return roots.sort((p, q) => q - p).find((t) => radius + t * growth >= 0)
}

/** pdf.js marks an end at which a gradient stops by two stops that all but coincide. */
const stopsAt = (end?: Stop, next?: Stop): boolean => !!end && !!next && Math.abs(end[0] - next[0]) < 1e-5

function dabAlong(stops: Stop[], t: number): Dab {
  if (t < 0 ? stopsAt(stops[0], stops[1]) : t > 1 && stopsAt(stops.at(-1), stops.at(-2))) return CLEAR
  const along = Math.min(Math.max(t, 1e-5), 1 - 1e-5)
  const next = stops.findIndex(([offset]) => offset > along)
  const [before, after] = next === -1 ? [stops.at(-1), stops.at(-1)] : [stops[Math.max(0, next - 1)], stops[next]]
  if (!before || !after) return CLEAR
  const [from, to] = [colourOf(before[1]), colourOf(after[1])]
  const share = before === after ? 0 : (along - before[0]) / (after[0] - before[0])
  return { colour: mix((at) => from[at] + (to[at] - from[at]) * share), alpha: 1 }
}

/** Chromium draws repeating and conic gradients by a function, which pdf.js samples. Only a flat one is known. */
function flat(colours: Uint8Array, bounds: Box, m: Matrix): Brush {
  const isFlat = colours.every((value, at) => Math.abs(value - (colours[at % 4] as number)) < 12)
  const dab = { colour: mix((at) => (colours[at] as number) / 255), alpha: 1 }
  return (point) => (isFlat && inBox(bounds, unapply(m, point)) ? dab : UNKNOWN)
}

/** A shading that `m` maps onto the page. */
export function gradient(shading: Shading | undefined, m: Matrix): Brush {
  if (shading?.[0] === 'Mesh' && shading[1] === 1 && shading[5]) return flat(shading[3], shading[5], m)
  if (shading?.[0] !== 'RadialAxial') return () => UNKNOWN
  const [, kind, bbox, stops, from, to, r0, r1] = shading
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]]
  return (point) => {
    const local = unapply(m, point)
    const [x, y] = [local[0] - from[0], local[1] - from[1]]
    const t = kind === 'axial' ? (x * dx + y * dy) / (dx * dx + dy * dy) : alongCircles([x, y], [dx, dy], r0, r1 - r0)
    return t === undefined || (bbox && !inBox(bbox, local)) ? CLEAR : dabAlong(stops, t)
  }
}

/** In points: uneven steps, which fall in with no grid of dots or stripes. */
const AROUND = Array.from({ length: 12 }, (_, at): Point => [((at * 0.755) % 1) * 6 - 3, ((at * 0.57) % 1) * 6 - 3])

/** How often a tile is looked at for each point of the page. */
export const PROBES = AROUND.length + 1

const isLike = (a: Dab, b: Dab): boolean =>
  Math.abs(a.alpha - b.alpha) < 0.05 && !!a.colour && !!b.colour && difference(a.colour, b.colour) < 0.05

/**
 * Repeats a tile, whose corner is at `left` and `top`, in the coordinates that `m` maps onto the page. The eye blends a
 * fine texture, so a colour is known only where it is the same all around.
 */
export function tiled(tile: Brush, m: Matrix, [left, top]: Box, [xStep, yStep]: Point): Brush {
  const wrap = (position: number, from: number, step: number) =>
    position - Math.floor((position - from) / Math.abs(step)) * Math.abs(step)
  const dabAt: Brush = (point) => {
    const [x, y] = unapply(m, point)
    return tile([wrap(x, left, xStep), wrap(y, top, yStep)])
  }
  return ([x, y]) => {
    const dab = dabAt([x, y])
    return AROUND.every(([dx, dy]) => isLike(dab, dabAt([x + dx, y + dy]))) ? dab : UNKNOWN
  }
}
