import { TooComplex } from '../budget.ts'
import { type Context, type Parser, quirkyLength, single } from './grammar.ts'
import { type Length, parseLength, pixels } from './numbers.ts'
import { parsePoint } from './transforms.ts'
import { allValid, functionOf, isMark, split, tableOf, urlOf, type Value, wordOf } from './values.ts'

export interface Rect {
  left: number
  top: number
  right: number
  bottom: number
}

/** The bounds of what a clip lets through, given the size of the element's box. */
export type Clip = (width: number, height: number) => Rect

type Shape = (args: Value[], context: Context) => Clip | undefined

export const NOWHERE: Rect = { left: 0, top: 0, right: 0, bottom: 0 }

const MAX_CORNERS = 256
const WHOLE: Length = (whole) => whole
const whole: Clip = (right, bottom) => ({ left: 0, top: 0, right, bottom })

/** Top, right, bottom and left, from the one to four values that CSS allows. */
export function fourSides<T>(values: T[]): [T, T, T, T] | undefined {
  const [top, right = top, bottom = top, left = right] = values
  return top === undefined || values.length > 4 ? undefined : ([top, right, bottom, left] as [T, T, T, T])
}

function before(word: string, args: Value[]): Value[] {
  const at = args.findIndex((arg) => wordOf(arg) === word)
  return at < 0 ? args : args.slice(0, at)
}

function fromSides(
  sides: (Length | undefined)[],
  build: (sides: [Length, Length, Length, Length]) => Clip,
): Clip | undefined {
  const four = fourSides(allValid(sides) ?? [])
  return four && build(four)
}

const rect: Shape = (args, context) => {
  const edges = before('round', args).filter((arg) => !isMark(arg, ','))
  const auto = (at: number) => (at === 1 || at === 2 ? WHOLE : pixels(0))
  const sides = edges.map((arg, at) => (wordOf(arg) === 'auto' ? auto(at) : quirkyLength(arg, context)))
  if (sides.length !== 4) return undefined
  return fromSides(sides, ([top, right, bottom, left]) => (width, height) => ({
    left: left(width),
    top: top(height),
    right: right(width),
    bottom: bottom(height),
  }))
}

const ellipse: Shape = (args, context) => {
  const radii = before('at', args)
  if (radii.every(wordOf)) return whole
  const [across, down] = radii.map((arg) =>
    wordOf(arg) ? WHOLE : arg.number < 0 ? undefined : parseLength(arg, context),
  )
  const centre = parsePoint(args.slice(radii.length + 1), context)
  if (!across || !centre) return across && whole
  return (width, height) => {
    const [x, y] = [centre[0](width), centre[1](height)]
    const rx = across(down ? width : Math.hypot(width, height) / Math.SQRT2)
    const ry = down ? down(height) : rx
    return { left: x - rx, top: y - ry, right: x + rx, bottom: y + ry }
  }
}

const polygon: Shape = (args, context) => {
  const pairs = split(args).filter((pair) => !wordOf(pair[0]))
  if (pairs.length > MAX_CORNERS) throw new TooComplex()
  const corners = allValid(pairs.map((pair) => (pair.length === 2 ? parsePoint(pair, context) : undefined)))
  return corners && ((width, height) => boundsOf(corners.map(([x, y]) => [x(width), y(height)])))
}

/** A polygon whose corners lie on one line encloses nothing, however wide its bounds. */
function boundsOf(points: [number, number][]): Rect {
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)]
  const [x0, y0] = points[0] ?? [0, 0]
  const area = points.reduce((sum, [x, y], at) => {
    const [nextX, nextY] = points[at + 1] ?? [x0, y0]
    return sum + Math.abs((x - x0) * (nextY - y0) - (nextX - x0) * (y - y0))
  }, 0)
  if (area < 1) return NOWHERE
  return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) }
}

const SHAPES = tableOf<Shape>({
  rect,
  circle: ellipse,
  ellipse,
  polygon,
  inset: (args, context) =>
    fromSides(
      before('round', args).map((arg) => parseLength(arg, context)),
      ([top, right, bottom, left]) =>
        (width, height) => ({
          left: left(width),
          top: top(height),
          right: width - right(width),
          bottom: height - bottom(height),
        }),
    ),
  xywh: (args, context) =>
    fromSides(
      before('round', args).map((arg) => parseLength(arg, context)),
      ([x, y, across, down]) =>
        (width, height) => ({
          left: x(width),
          top: y(height),
          right: x(width) + across(width),
          bottom: y(height) + down(height),
        }),
    ),
  path: (args) => {
    const numbers = args.at(-1)?.text.match(/[\d.]+/g) ?? []
    return numbers.length <= 2 || numbers.every((number) => Number(number) <= 2) ? () => NOWHERE : whole
  },
  shape: () => whole,
})

export const parseClip = single((value, context) =>
  functionOf(value) === 'rect' ? rect(value.children, context) : undefined,
)

/** A shape, or the address of an SVG `<clipPath>`. */
export const parseClipPath: Parser<Clip | string> = (values, context) => {
  const [shape, extra] = values.filter((value) => !wordOf(value)?.endsWith('-box'))
  if (!shape) return whole
  return extra ? undefined : (urlOf(shape) ?? SHAPES.get(functionOf(shape))?.(shape.children, context))
}
