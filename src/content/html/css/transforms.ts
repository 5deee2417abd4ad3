import { TooComplex } from '../budget.ts'
import { type Context, type Parser, single } from './grammar.ts'
import { type Length, parseDegrees, parseLength, parseNumber, pixels, radians } from './numbers.ts'
import { allValid, functionOf, split, tableOf, type Value, wordOf } from './values.ts'

/** One step of a transform as it lands on the screen's plane: x′ = a·x + c·y + x, y′ = b·x + d·y + y. */
export interface Step {
  linear: readonly [a: number, b: number, c: number, d: number]
  x: Length
  y: Length
  /** Whether it turns the element's back to the viewer. */
  flips: boolean
  /** How far it moves the element toward the viewer, and from how far away the viewer looks. */
  z?: number
  perspective?: number
}

type Reader = (args: Value[], context: Context) => Step | undefined

const MAX_STEPS = 32
const ZERO = pixels(0)
const AXES = tableOf({ x: [1, 0, 0], y: [0, 1, 0], z: [0, 0, 1] })

export const matrix = ([a = 1, b = 0, c = 0, d = 1, x = 0, y = 0]: number[]): Step => ({
  linear: [a, b, c, d],
  x: pixels(x),
  y: pixels(y),
  flips: false,
})

const shift = (x = ZERO, y = ZERO, z = ZERO): Step => ({ ...matrix([]), x, y, z: z(0) })
const scale = (x = 1, y = x): Step => matrix([x, 0, 0, y])
const skew = (x = 0, y = 0): Step => matrix([1, Math.tan(radians(y)), Math.tan(radians(x)), 1])

/** The upper left of the rotation matrix in CSS Transforms 2, section 16. */
function rotation(axis: number[], degrees = 0): Step {
  const norm = Math.hypot(...axis)
  if (!norm) return matrix([])
  const [x = 0, y = 0, z = 0] = axis.map((part) => part / norm)
  const [cos, sin] = [Math.cos(radians(degrees)), Math.sin(radians(degrees))]
  const rest = 1 - cos
  const step = matrix([cos + x * x * rest, x * y * rest + z * sin, x * y * rest - z * sin, cos + y * y * rest])
  return { ...step, flips: cos + z * z * rest < 0 }
}

const taking =
  <T>(parse: (value: Value, context: Context) => T | undefined) =>
  (least: number, most: number, build: (args: T[]) => Step): Reader =>
  (args, context) => {
    const parsed = args.length >= least && args.length <= most && allValid(args.map((arg) => parse(arg, context)))
    return parsed ? build(parsed) : undefined
  }
const [lengths, numbers, angles] = [taking(parseLength), taking(parseNumber), taking(parseDegrees)]

const rotateAround: Reader = (args, context) => {
  const degrees = parseDegrees(args.at(-1), context)
  if (degrees === undefined) return undefined
  const named = args.length === 1 ? AXES.get('z') : args.length === 2 && AXES.get(wordOf(args[0]))
  return named ? rotation(named, degrees) : numbers(3, 3, (axis) => rotation(axis, degrees))(args.slice(0, -1), context)
}

const FUNCTIONS = tableOf<Reader>({
  matrix: numbers(6, 6, matrix),
  matrix3d: numbers(16, 16, (cells) => matrix([0, 1, 4, 5, 12, 13].map((at) => cells[at] ?? 0))),
  translate: lengths(1, 2, ([x, y]) => shift(x, y)),
  translate3d: lengths(3, 3, ([x, y, z]) => shift(x, y, z)),
  translatex: lengths(1, 1, ([x]) => shift(x)),
  translatey: lengths(1, 1, ([y]) => shift(ZERO, y)),
  translatez: lengths(1, 1, ([z]) => shift(ZERO, ZERO, z)),
  perspective: lengths(1, 1, ([distance = ZERO]) => ({ ...shift(), perspective: distance(0) })),
  scale: numbers(1, 2, ([x, y]) => scale(x, y)),
  scale3d: numbers(3, 3, ([x, y, z]) => (z ? scale(x, y) : scale(0))),
  scalex: numbers(1, 1, ([x]) => scale(x, 1)),
  scaley: numbers(1, 1, ([y]) => scale(1, y)),
  scalez: numbers(1, 1, ([z]) => scale(z ? 1 : 0)),
  rotate: angles(1, 1, ([angle]) => rotation([0, 0, 1], angle)),
  rotatex: angles(1, 1, ([angle]) => rotation([1, 0, 0], angle)),
  rotatey: angles(1, 1, ([angle]) => rotation([0, 1, 0], angle)),
  rotatez: angles(1, 1, ([angle]) => rotation([0, 0, 1], angle)),
  rotate3d: (args, context) => (args.length === 4 ? rotateAround(args, context) : undefined),
  skew: angles(1, 2, ([x, y]) => skew(x, y)),
  skewx: angles(1, 1, ([x]) => skew(x)),
  skewy: angles(1, 1, ([y]) => skew(0, y)),
})

export const parseTransform: Parser<Step[]> = (values, context) => {
  if (values.length > MAX_STEPS) throw new TooComplex()
  return allValid(
    values.map((value) => {
      const args = allValid(split(value.children).map((arg) => single((only) => only)(arg, context)))
      return args && FUNCTIONS.get(functionOf(value))?.(args, context)
    }),
  )
}

export const parseTranslate: Parser<Step> = lengths(1, 3, ([x, y, z]) => shift(x, y, z))
export const parseScale: Parser<Step> = numbers(1, 3, ([x, y, z]) => (z === 0 ? scale(0) : scale(x, y)))
export const parseRotate: Parser<Step> = (values, context) =>
  rotateAround(values, context) ?? rotateAround(values.toReversed(), context)

const EDGES = tableOf({ left: 0, top: 0, center: 0.5, right: 1, bottom: 1 })

/** A point such as `left top` or `50% 10px`. */
export const parsePoint: Parser<readonly [Length, Length]> = (values, context) => {
  const [first, second] = values
  const swapped = /^(?:top|bottom)$/.test(wordOf(first) ?? '') || /^(?:left|right)$/.test(wordOf(second) ?? '')
  const [x, y] = (swapped ? [second, first] : [first, second]).map((value): Length | undefined => {
    const share = EDGES.get(value ? wordOf(value) : 'center')
    return share === undefined ? parseLength(value, context) : (whole) => whole * share
  })
  return x && y && values.length <= 3 ? [x, y] : undefined
}
