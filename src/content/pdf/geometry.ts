export type Matrix = readonly [a: number, b: number, c: number, d: number, e: number, f: number]
export type Point = readonly [x: number, y: number]
export type Box = readonly [left: number, top: number, right: number, bottom: number]

/** A part of the page. `box` is a quick bound on it. */
export interface Region {
  box: Box
  /** What it costs to test a point in `box`, where a rectangle costs 1. */
  cost: number
  contains(point: Point): boolean
}

export const IDENTITY: Matrix = [1, 0, 0, 1, 0, 0]

export const apply = (m: Matrix, x: number, y: number): Point => [
  m[0] * x + m[2] * y + m[4],
  m[1] * x + m[3] * y + m[5],
]

/** The matrix that applies `inner` first. */
export const multiply = (m: Matrix, inner: Matrix): Matrix => [
  m[0] * inner[0] + m[2] * inner[1],
  m[1] * inner[0] + m[3] * inner[1],
  m[0] * inner[2] + m[2] * inner[3],
  m[1] * inner[2] + m[3] * inner[3],
  ...apply(m, inner[4], inner[5]),
]

export const areaScale = (m: Matrix): number => m[0] * m[3] - m[1] * m[2]

/** The point that `m` maps to the given one. Not a number if `m` flattens the plane, which no test then passes. */
export function unapply(m: Matrix, [x, y]: Point): Point {
  const [dx, dy, scale] = [x - m[4], y - m[5], areaScale(m)]
  return [(m[3] * dx - m[2] * dy) / scale, (m[0] * dy - m[1] * dx) / scale]
}

export const inBox = (box: Box, [x, y]: Point): boolean => x >= box[0] && y >= box[1] && x <= box[2] && y <= box[3]

export const overlap = (a: Box, b: Box): Box => [
  Math.max(a[0], b[0]),
  Math.max(a[1], b[1]),
  Math.min(a[2], b[2]),
  Math.min(a[3], b[3]),
]

export const areaOf = (box: Box): number => Math.max(0, box[2] - box[0]) * Math.max(0, box[3] - box[1])

/** The part of `bounds` that passes `test`, both in the coordinates that `m` maps to the page. */
export function region(m: Matrix, bounds: Box, test?: (local: Point) => boolean, cost = 1): Region {
  const [left, top, right, bottom] = bounds
  const corners = [apply(m, left, top), apply(m, right, top), apply(m, left, bottom), apply(m, right, bottom)]
  const [xs, ys] = [corners.map(([x]) => x), corners.map(([, y]) => y)]
  const box: Box = [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)]
  return {
    box,
    cost,
    contains(point) {
      if (!inBox(box, point)) return false
      const local = unapply(m, point)
      return inBox(bounds, local) && (test?.(local) ?? true)
    },
  }
}

type Edge = readonly [from: Point, to: Point]

/** How many numbers follow each of pdf.js's path commands: move, line, cubic, quadratic, close. */
const OPERANDS = [2, 2, 6, 4, 0]
const CURVE_STEPS = [0.25, 0.5, 0.75, 1]

/** De Casteljau's algorithm. */
function alongCurve(points: Point[], t: number): Point {
  if (points.length === 1) return points[0] as Point
  const between = points.slice(1).map(([x, y], at): Point => {
    const [px, py] = points[at] as Point
    return [px + (x - px) * t, py + (y - py) * t]
  })
  return alongCurve(between, t)
}

/** A path as straight edges. Filling closes every subpath; stroking closes only those that say so. */
function edgesOf(path: ArrayLike<number>, closeAll: boolean): Edge[] {
  const edges: Edge[] = []
  let start: Point = [0, 0]
  let current = start
  const lineTo = (point: Point) => {
    if (point !== current) edges.push([current, point])
    current = point
  }
  for (let at = 0; at < path.length; ) {
    const command = path[at++] as number
    const points: Point[] = []
    for (const end = at + (OPERANDS[command] ?? 0); at < end; at += 2) points.push([path[at] ?? 0, path[at + 1] ?? 0])
    if (points.length === 0 || (command === 0 && closeAll)) lineTo(start)
    if (command === 0) start = current = points[0] as Point
    else if (points.length === 1) lineTo(points[0] as Point)
    else if (points.length > 1)
      for (const point of CURVE_STEPS.map((t) => alongCurve([current, ...points], t))) lineTo(point)
  }
  if (closeAll) lineTo(start)
  return edges
}

/** A test goes through every edge, and some eight of them take as long as a rectangle. */
const costOf = (path: ArrayLike<number>): number => Math.ceil(path.length / 24)

/** What filling a path paints. Most paths lie under no text, so the edges are worked out on first use. */
export function filled(m: Matrix, path: ArrayLike<number>, bounds: Box, evenOdd: boolean): Region {
  let edges: Edge[] | undefined
  const isInside = ([x, y]: Point): boolean => {
    edges ??= edgesOf(path, true)
    let winding = 0
    for (const [[x1, y1], [x2, y2]] of edges) {
      if (y1 <= y !== y2 <= y && x < x1 + ((y - y1) / (y2 - y1)) * (x2 - x1)) winding += y2 > y1 ? 1 : -1
    }
    return evenOdd ? winding % 2 !== 0 : winding !== 0
  }
  return region(m, bounds, isInside, costOf(path))
}

/** What stroking a path paints, leaving out caps and joins. */
export function stroked(m: Matrix, path: ArrayLike<number>, bounds: Box, width: number): Region {
  const reach = width / 2
  let edges: Edge[] | undefined
  const isOnLine = ([x, y]: Point): boolean => {
    edges ??= edgesOf(path, false)
    return edges.some(([[x1, y1], [x2, y2]]) => {
      const [dx, dy] = [x2 - x1, y2 - y1]
      const t = ((x - x1) * dx + (y - y1) * dy) / (dx * dx + dy * dy)
      return t >= 0 && t <= 1 && Math.hypot(x1 + t * dx - x, y1 + t * dy - y) <= reach
    })
  }
  return region(m, [bounds[0] - reach, bounds[1] - reach, bounds[2] + reach, bounds[3] + reach], isOnLine, costOf(path))
}
