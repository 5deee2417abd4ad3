import { createRequire } from 'node:module'
import { parseLength, VIEWPORT } from './numbers.ts'
import { anyElement, EXPANSIONS, expand } from './shorthands.ts'
import { functionOf, isMark, parseValues, serialize, split, tableOf, type Value, wordOf } from './values.ts'
import { needsSubstitution, type Variables } from './variables.ts'

/** `undefined` is the "unknown" of Media Queries 4: false in the end, and still unknown under `not`. */
type Truth = boolean | undefined
type Features = ReadonlyMap<string | undefined, number | string>

/** An ancestor that `@container` can ask about. */
export interface Container {
  names: string[]
  /** Absent if only its style may be asked about. */
  width: number | undefined
  outer: Container | undefined
  depth: number
}

const { width, height } = VIEWPORT

const DESKTOP: Features = tableOf({
  width,
  height,
  'device-width': width,
  'device-height': height,
  'aspect-ratio': width / height,
  'device-aspect-ratio': width / height,
  orientation: 'landscape',
  resolution: 1,
  'device-pixel-ratio': 1,
  'transform-3d': 1,
  color: 8,
  'color-index': 0,
  'color-gamut': 'srgb',
  monochrome: 0,
  grid: 0,
  hover: 'hover',
  'any-hover': 'hover',
  pointer: 'fine',
  'any-pointer': 'fine',
  scripting: 'enabled',
  update: 'fast',
  'display-mode': 'browser',
  'dynamic-range': 'standard',
  'overflow-block': 'scroll',
  'overflow-inline': 'scroll',
  'forced-colors': 'none',
  'prefers-color-scheme': 'light',
  'prefers-contrast': 'no-preference',
  'prefers-reduced-motion': 'no-preference',
  'prefers-reduced-transparency': 'no-preference',
})
const RESOLUTIONS = tableOf({ '': 1, x: 1, dppx: 1, dpi: 1 / 96, dpcm: 2.54 / 96 })
const COMPARISONS = tableOf<(a: number, b: number) => boolean>({
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  '=': (a, b) => a === b,
})

const not = (truth: Truth): Truth => (truth === undefined ? undefined : !truth)
const every = (truths: Truth[]): Truth => (truths.includes(false) ? false : truths.every(Boolean) || undefined)

/** The `not`, `and`, `or` and brackets that all three kinds of condition share. */
function evaluate(values: Value[], test: (term: Value) => Truth): Truth {
  const term = (value: Value | undefined): Truth => {
    if (!value || (value.name !== '(' && value.type !== 'function')) return undefined
    const [first] = value.children
    const nested = value.type === 'group' && (first?.name === '(' || wordOf(first) === 'not' || functionOf(first))
    return (nested ? evaluate(value.children, test) : undefined) ?? test(value)
  }
  if (wordOf(values[0]) === 'not') return values.length === 2 ? not(term(values[1])) : undefined
  const joint = wordOf(values[1]) === 'or' ? 'or' : 'and'
  if (values.length % 2 === 0 || values.some((value, at) => at % 2 === 1 && wordOf(value) !== joint)) return undefined
  const truths = values.filter((_, at) => at % 2 === 0).map(term)
  return joint === 'and' ? every(truths) : not(every(truths.map(not)))
}

function amountOf([first, slash, second]: Value[], feature: string): number | undefined {
  if (/width|height|size/.test(feature)) return slash ? undefined : parseLength(first, anyElement(false))?.(0)
  const unit = first?.type === 'number' ? RESOLUTIONS.get(first.name) : undefined
  return first && unit && (first.number * unit) / (isMark(slash, '/') && second ? second.number : 1)
}

/** `(hover)`, `(min-width: 40em)` or `(400px < width <= 700px)`. */
function testFeature({ type, children }: Value, features: Features): Truth {
  const word = children.find((value) => features.has(value.name.replace(/^(?:-webkit-)?(?:min-|max-)?/, '')))
  if (!word || type !== 'group') return undefined
  const [, bound, name = ''] = /^(?:-webkit-)?(min-|max-)?(.*)/.exec(word.name) ?? []
  const actual = features.get(name)
  if (children.length === 1) return actual !== 0 && actual !== 'none' && actual !== 'no-preference'
  if (typeof actual !== 'number') return isMark(children[1], ':') ? wordOf(children[2]) === actual : undefined
  const compare = (values: Value[], reversed: boolean): Truth => {
    const signs = values.filter((value) => value.type === 'mark' && value.name !== '/')
    const written = signs.map((sign) => sign.name).join('')
    const holds = COMPARISONS.get(written === ':' ? ({ 'min-': '>=', 'max-': '<=' }[bound ?? ''] ?? '=') : written)
    const amount = amountOf(
      values.filter((value) => !signs.includes(value)),
      name,
    )
    return amount === undefined ? undefined : reversed ? holds?.(amount, actual) : holds?.(actual, amount)
  }
  if (children.length > 12) return undefined
  const at = children.indexOf(word)
  const [before, after] = [children.slice(0, at), children.slice(at + 1)]
  return every([before.length === 0 || compare(before, true), after.length === 0 || compare(after, false)])
}

export function matchesMedia(queries: Value[]): boolean {
  const holds = (condition: Value[]) => evaluate(condition, (term) => testFeature(term, DESKTOP))
  const matches = (query: Value[]): Truth => {
    const modifier = /^(?:not|only)$/.test(wordOf(query[0]) ?? '') && wordOf(query[1]) ? wordOf(query[0]) : undefined
    const [type, and, ...condition] = modifier ? query.slice(1) : query
    if (!wordOf(type) || wordOf(type) === 'not') return holds(query)
    if (and && wordOf(and) !== 'and') return undefined
    const truth = every([type?.name === 'all' || type?.name === 'screen', !and || holds(condition)])
    return modifier === 'not' ? not(truth) : truth
  }
  return queries.length === 0 || split(queries).some(matches)
}

export function matchesContainer(query: Value[], nearest: Container | undefined, variables: Variables): boolean {
  const name = wordOf(query[0]) && wordOf(query[0]) !== 'not' ? query[0]?.text : undefined
  let container = nearest
  while (container && (name ? !container.names.includes(name) : container.width === undefined)) {
    container = container.outer
  }
  if (name && !container) return false
  const size = container?.width
  const features = tableOf(size === undefined ? {} : { width: size, 'inline-size': size })
  const testStyle = ([property, , ...wanted]: Value[]): boolean => {
    const actual = variables.get(property?.text ?? '')
    return actual !== undefined && (wanted.length === 0 || serialize(actual).trim() === serialize(wanted).trim())
  }
  const test = (term: Value) => (functionOf(term) === 'style' ? testStyle(term.children) : testFeature(term, features))
  return evaluate(name ? query.slice(1) : query, test) === true
}

export function isSupported(condition: Value[], isSelector: (selector: Value[]) => boolean): boolean {
  const test = (term: Value): boolean => {
    if (term.type === 'function') return term.name === 'selector' ? isSelector(term.children) : /^font-/.test(term.name)
    const [property, colon, ...values] = term.children
    return isMark(colon, ':') && isDeclarationSupported(wordOf(property) ?? '', values)
  }
  return evaluate(condition, test) === true
}

const OTHER_ENGINES = /^-(?:moz|ms|o|apple)-|^-webkit-(?:touch-callout|overflow-scrolling|backdrop|hyphens)|^hanging-/
const MAX_TESTED_LENGTH = 100

function isDeclarationSupported(property: string, values: Value[]): boolean {
  if (property.startsWith('--')) return true
  const expansion = EXPANSIONS.get(property)
  const written = needsSubstitution(values) ? 'inherit' : serialize(values).trim()
  if (expansion) return /^(?:inherit|initial|unset)$/.test(written) || !!expand(expansion, parseValues(written), false)
  if (OTHER_ENGINES.test(property) || OTHER_ENGINES.test(written)) return false
  // The grammar of all of CSS takes longer to load than a page takes to read, and few pages ask for it.
  const { lexer } = createRequire(import.meta.url)('css-tree') as typeof import('css-tree')
  return !lexer.matchProperty(property, written.length > MAX_TESTED_LENGTH ? 'inherit' : written).error
}
