import type { Rect } from '../css/clips.ts'
import type { Step } from '../css/transforms.ts'

/**
 * Without fonts and pictures no position is known exactly. So the page is laid out twice at once, as tightly and as
 * loosely as it plausibly could be, and text counts as out of sight only if it is so in both.
 */
export interface Pair<T = number> {
  readonly tight: T
  readonly loose: T
}

export type Matrix = readonly [a: number, b: number, c: number, d: number, x: number, y: number]

/** Beyond any length that a browser takes, yet finite, so that it can be multiplied by zero. */
export const FAR = 1e12
export const ZERO: Pair = { tight: 0, loose: 0 }

export const LAYOUTS = ['tight', 'loose'] as const

export const pair = (tight: number, loose: number): Pair => (tight === 0 && loose === 0 ? ZERO : { tight, loose })
export const exactly = (amount: number): Pair => pair(amount, amount)
export const plus = (a: Pair, b: Pair): Pair =>
  b === ZERO ? a : a === ZERO ? b : { tight: a.tight + b.tight, loose: a.loose + b.loose }
export const minus = (a: Pair, b: Pair): Pair =>
  b === ZERO ? a : { tight: a.tight - b.tight, loose: a.loose - b.loose }

export const each = <T, U>({ tight, loose }: Pair<T>, change: (value: T) => U): Pair<U> => ({
  tight: change(tight),
  loose: change(loose),
})

export const widthOf = (rect: Rect): number => rect.right - rect.left
export const heightOf = (rect: Rect): number => rect.bottom - rect.top

/** May come out with a negative width or height, and then stays empty through further intersections. */
export const intersect = (a: Rect, b: Rect): Rect => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
})

export const isThin = (rect: Rect, least: number): boolean => widthOf(rect) < least || heightOf(rect) < least

export const moved = ({ left, top, right, bottom }: Rect, x: number, y: number): Rect => ({
  left: left + x,
  top: top + y,
  right: right + x,
  bottom: bottom + y,
})

/** A rectangle with each side pushed out by so much. */
export const grown = (rect: Rect, by: Rect): Rect => ({
  left: rect.left - by.left,
  top: rect.top - by.top,
  right: rect.right + by.right,
  bottom: rect.bottom + by.bottom,
})

/** A view as seen from a box at an uncertain offset: all that it might show of that box. */
export function viewFrom(view: Rect, x: Pair, y: Pair): Rect {
  if ((x === ZERO && y === ZERO) || isThin(view, 2)) return view
  return {
    left: view.left - Math.max(x.tight, x.loose),
    top: view.top - Math.max(y.tight, y.loose),
    right: view.right - Math.min(x.tight, x.loose),
    bottom: view.bottom - Math.min(y.tight, y.loose),
  }
}

/** The steps of a transform as one matrix, applied about a point, for a box of this size. */
export function combine(steps: Step[], width: number, height: number, originX: number, originY: number): Matrix {
  let [a, b, c, d, x, y] = [1, 0, 0, 1, originX, originY]
  for (const step of steps) {
    const [e, f, g, h] = step.linear
    const [dx, dy] = [step.x(width), step.y(height)]
    ;[a, b, c, d, x, y] = [
      a * e + c * f,
      b * e + d * f,
      a * g + c * h,
      b * g + d * h,
      a * dx + c * dy + x,
      b * dx + d * dy + y,
    ]
  }
  return [a, b, c, d, x - a * originX - c * originY, y - b * originX - d * originY]
}

/** How much a matrix shrinks things in the direction in which it shrinks them most. */
export const leastScale = ([a, b, c, d]: Matrix): number =>
  Math.abs(a * d - b * c) / Math.max(Math.hypot(a, b), Math.hypot(c, d)) || 0

/** The bounds of the points that an invertible matrix takes into `view`. */
export function viewThrough(view: Rect, [a, b, c, d, x, y]: Matrix): Rect {
  if (isThin(view, 2)) return view
  const determinant = a * d - b * c
  const { left, top, right, bottom } = moved(view, -x, -y)
  const bounds = (across: number, down: number): [number, number] => {
    const corners = [left, right].flatMap((px) => [top, bottom].map((py) => (across * px + down * py) / determinant))
    return [Math.min(...corners), Math.max(...corners)]
  }
  const [[x0, x1], [y0, y1]] = [bounds(d, -c), bounds(-b, a)]
  return { left: x0, top: y0, right: x1, bottom: y1 }
}
