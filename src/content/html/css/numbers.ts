import { TooComplex } from '../budget.ts'
import { allValid, isMark, split, tableOf, type Value, weightOf } from './values.ts'

export const VIEWPORT = { width: 1280, height: 800 } as const

/** Pixels, given the length that a percentage would be taken of. */
export type Length = (whole: number) => number

export interface Metrics {
  fontSize: number
  rootFontSize: number
}

interface Quantity {
  unit: '' | 'px' | 'deg' | 's'
  at: Length
}

const MAX_WEIGHT = 1000
const { width, height } = VIEWPORT

const FONT_UNITS = tableOf({ em: 1, ex: 0.5, ch: 0.5, cap: 0.7, ic: 1, lh: 1.2 })
const VIEWPORT_UNITS = tableOf({ w: width, i: width, h: height, b: height, min: height, max: width })
const FIXED_UNITS = tableOf<[Quantity['unit'], number]>({
  '': ['', 1],
  px: ['px', 1],
  pt: ['px', 96 / 72],
  pc: ['px', 16],
  in: ['px', 96],
  cm: ['px', 96 / 2.54],
  mm: ['px', 96 / 25.4],
  q: ['px', 96 / 101.6],
  deg: ['deg', 1],
  grad: ['deg', 0.9],
  rad: ['deg', 180 / Math.PI],
  turn: ['deg', 360],
  s: ['s', 1],
  ms: ['s', 0.001],
})
const CONSTANTS = tableOf({ pi: Math.PI, e: Math.E, infinity: 1e9, '-infinity': -1e9, nan: 0 })

const rounding = (toWhole: (steps: number) => number) => ({ apply: (a: number, step = 1) => toWhole(a / step) * step })

/** Each takes arguments of one unit. The result has that unit too, unless it is marked as a plain number. */
const FUNCTIONS = tableOf<{ apply: (...numbers: number[]) => number; count?: number; plain?: true }>({
  calc: { apply: (a) => a, count: 1 },
  '-webkit-calc': { apply: (a) => a, count: 1 },
  min: { apply: Math.min },
  max: { apply: Math.max },
  hypot: { apply: Math.hypot },
  clamp: { apply: (low, wanted, high) => Math.max(low, Math.min(wanted, high)), count: 3 },
  abs: { apply: Math.abs, count: 1 },
  round: rounding(Math.round),
  'round nearest': rounding(Math.round),
  'round up': rounding(Math.ceil),
  'round down': rounding(Math.floor),
  'round to-zero': rounding(Math.trunc),
  mod: { apply: (a, b) => a - b * Math.floor(a / b), count: 2 },
  rem: { apply: (a, b) => a % b, count: 2 },
  sign: { apply: Math.sign, count: 1, plain: true },
  pow: { apply: Math.pow, count: 2, plain: true },
  sqrt: { apply: Math.sqrt, count: 1, plain: true },
  exp: { apply: Math.exp, count: 1, plain: true },
  log: { apply: (a, base = Math.E) => Math.log(a) / Math.log(base), plain: true },
})
const TRIGONOMETRY = tableOf({ sin: Math.sin, cos: Math.cos, tan: Math.tan })

export const radians = (degrees: number): number => (degrees * Math.PI) / 180

export const pixels =
  (amount: number): Length =>
  () =>
    amount

/** Browsers clamp lengths near here, and it keeps infinities out of the layout's sums. */
const bounded = (amount: number): number => Math.max(-3e7, Math.min(amount, 3e7))

function literal({ name, number }: Value, metrics: Metrics, percent: Quantity['unit']): Quantity | undefined {
  const amount = bounded(number)
  if (name === '%') return { unit: percent, at: (whole) => (amount * whole) / 100 }
  const fixed = FIXED_UNITS.get(name)
  if (fixed) return { unit: fixed[0], at: pixels(amount * fixed[1]) }
  const ofFont = FONT_UNITS.get(name.replace(/^r/, ''))
  if (ofFont) {
    return { unit: 'px', at: pixels(bounded(amount * ofFont * metrics[name[0] === 'r' ? 'rootFontSize' : 'fontSize'])) }
  }
  const ofViewport = VIEWPORT_UNITS.get(/^(?:[sld]?v|cq)(.+)/.exec(name)?.[1])
  return ofViewport ? { unit: 'px', at: pixels((amount * ofViewport) / 100) } : undefined
}

function evaluate(root: Value | undefined, metrics: Metrics, percent: Quantity['unit']): Quantity | undefined {
  if (root?.type === 'number') return literal(root, metrics, percent)
  if (root?.type !== 'function' || !(FUNCTIONS.has(root.name) || TRIGONOMETRY.has(root.name))) return undefined
  if (weightOf([root]) > MAX_WEIGHT) throw new TooComplex()

  function term(value: Value): Quantity | undefined {
    if (value.type === 'number') return literal(value, metrics, percent)
    if (value.type === 'group') return value.name === '(' ? sum(value.children) : undefined
    if (value.type === 'function') {
      const args = split(value.children)
      const variant = `${value.name} ${value.children[0]?.name}`
      const name = FUNCTIONS.has(variant) && args.shift() ? variant : value.name
      return call(name, allValid(args.map(sum)) ?? [])
    }
    const constant = CONSTANTS.get(value.name)
    return constant === undefined ? undefined : { unit: '', at: pixels(constant) }
  }
  function sum(values: Value[]): Quantity | undefined {
    if (values.length <= 1) return values[0] && term(values[0])
    let at = values.findLastIndex((value) => isMark(value, '+') || isMark(value, '-'))
    if (at >= 0 && !(values[at]?.spaced && values[at + 1]?.spaced)) return undefined
    if (at < 0) at = values.findLastIndex((value) => isMark(value, '*') || isMark(value, '/'))
    if (at < 0) return undefined
    const [left, right] = [sum(values.slice(0, at)), sum(values.slice(at + 1))]
    return left && right && operate(left, values[at]?.name, right)
  }
  const result = term(root)
  // A percentage of an unknown length stays unknown; any other NaN is zero.
  return (
    result && { unit: result.unit, at: (whole) => bounded(result.at(whole) || (whole >= 0 ? 0 : result.at(whole))) }
  )
}

function operate(a: Quantity, operator: string | undefined, b: Quantity): Quantity | undefined {
  if (operator === '*') {
    return a.unit && b.unit ? undefined : { unit: a.unit || b.unit, at: (whole) => a.at(whole) * b.at(whole) }
  }
  if (b.unit !== a.unit && (operator !== '/' || b.unit)) return undefined
  if (operator === '/') return { unit: b.unit ? '' : a.unit, at: (whole) => a.at(whole) / b.at(whole) }
  const sign = operator === '+' ? 1 : -1
  return { unit: a.unit, at: (whole) => a.at(whole) + sign * b.at(whole) }
}

function call(name: string, args: Quantity[]): Quantity | undefined {
  const [first] = args
  if (!first || args.some(({ unit }) => unit !== first.unit)) return undefined
  const ratio = TRIGONOMETRY.get(name)
  if (ratio) return { unit: '', at: (whole) => ratio(first.unit ? radians(first.at(whole)) : first.at(whole)) }
  const row = FUNCTIONS.get(name)
  if (!row || (row.count ?? args.length) !== args.length) return undefined
  return { unit: row.plain ? '' : first.unit, at: (whole) => row.apply(...args.map(({ at }) => at(whole))) }
}

const isBareZero = (value: Value | undefined): boolean => value?.type === 'number' && !value.name && !value.number

export function parseLength(value: Value | undefined, metrics: Metrics): Length | undefined {
  const quantity = evaluate(value, metrics, 'px')
  return quantity?.unit === 'px' || isBareZero(value) ? quantity?.at : undefined
}

/** A plain number, where 100% is 1. */
export function parseNumber(value: Value | undefined, metrics: Metrics): number | undefined {
  const quantity = evaluate(value, metrics, '')
  return quantity?.unit === '' ? quantity.at(1) : undefined
}

export function parseDegrees(value: Value | undefined, metrics: Metrics): number | undefined {
  const quantity = evaluate(value, metrics, 'px')
  return quantity?.unit === 'deg' || isBareZero(value) ? quantity?.at(0) : undefined
}

export function parseSeconds(value: Value | undefined, metrics: Metrics): number | undefined {
  const quantity = evaluate(value, metrics, 'px')
  return quantity?.unit === 's' ? quantity.at(0) : undefined
}
