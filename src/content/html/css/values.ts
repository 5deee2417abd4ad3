import { tokenTypes as Token, tokenize } from 'css-tree/tokenizer'
import { ident, string, url } from 'css-tree/utils'
import { TooComplex } from '../budget.ts'

/** A component value of CSS Syntax 3, with its escapes decoded. */
export interface Value {
  type: 'word' | 'number' | 'string' | 'hash' | 'url' | 'mark' | 'function' | 'group'
  /** The word, function, unit, mark or opening bracket, in lower case. */
  name: string
  /** The same with its case kept, or what a string, hash or URL holds. */
  text: string
  number: number
  /** The token as it was written. */
  raw: string
  /** Whether white space comes before it. */
  spaced: boolean
  children: Value[]
}

/** Everything that reads values recurses into them, so this bounds the stack. */
export const MAX_NESTING = 48

/** Far more than the longest selector list of any real sheet. Each costs a hundred times the bytes that spell it. */
const MAX_VALUES = 50_000

const NO_CHILDREN: Value[] = []
const NUMBER = /^[+-]?(?:\d*\.\d+|\d+)(?:e[+-]?\d+)?/i
const CLOSERS: Partial<Record<string, string>> = { '(': ')', '[': ']', '{': '}' }

export const decodeName = (raw: string): string => (raw.includes('\\') ? ident.decode(raw) : raw)

const closerOf = (value: Value): string | undefined => CLOSERS[value.raw.at(-1) ?? '']
const isContainer = (value: Value): boolean => value.type === 'function' || value.type === 'group'

export function parseValues(source: string): Value[] {
  const values: Value[] = []
  const open: Value[] = []
  let spaced = false
  let count = 0
  tokenize(source, (type, start, end) => {
    if (type === Token.WhiteSpace) spaced = true
    if (type === Token.WhiteSpace || type === Token.Comment) return
    if (++count > MAX_VALUES) throw new TooComplex()
    const raw = source.slice(start, end)
    const parent = open.at(-1)
    if (parent && raw === closerOf(parent)) open.pop()
    else {
      const value = fromToken(type, raw, spaced)
      ;(parent?.children ?? values).push(value)
      if (isContainer(value) && open.push(value) > MAX_NESTING) throw new TooComplex()
    }
    spaced = false
  })
  return values
}

function fromToken(token: number, raw: string, spaced: boolean): Value {
  const make = (type: Value['type'], text: string, number = 0): Value => {
    const name = type === 'string' || type === 'hash' || type === 'url' ? '' : text.toLowerCase()
    const nests = type === 'function' || type === 'group'
    return { type, name, text, number, raw, spaced, children: nests ? [] : NO_CHILDREN }
  }
  switch (token) {
    case Token.Ident:
      return make('word', decodeName(raw))
    case Token.Function:
      return make('function', decodeName(raw.slice(0, -1)))
    case Token.Hash:
      return make('hash', decodeName(raw.slice(1)))
    case Token.String:
      return make('string', string.decode(raw))
    case Token.Url:
      return make('url', url.decode(raw))
    case Token.Number:
    case Token.Percentage:
    case Token.Dimension: {
      const digits = NUMBER.exec(raw)?.[0] ?? ''
      return make('number', decodeName(raw.slice(digits.length)), Number(digits))
    }
    default:
      return make(raw === '(' || raw === '[' || raw === '{' ? 'group' : 'mark', raw)
  }
}

/** Writes values back as CSS. `replace` may give other text for any of them. */
export const serialize = (values: Value[], replace?: (value: Value) => string | undefined): string =>
  values
    .map((value) => {
      const inside = () => (isContainer(value) ? serialize(value.children, replace) + closerOf(value) : '')
      return (value.spaced ? ' ' : '') + (replace?.(value) ?? value.raw + inside())
    })
    .join('')

/** The steps that it takes to compute values. Functions cost the most: colours are converted, and `calc()` compiled. */
export const weightOf = (values: Value[]): number =>
  values.reduce(
    (sum, { type, raw, children }) => sum + (type === 'function' ? 16 : 1) + (raw.length >> 4) + weightOf(children),
    0,
  )

export const isMark = (value: Value | undefined, mark: string): boolean => value?.type === 'mark' && value.name === mark

export const wordOf = (value: Value | undefined): string | undefined =>
  value?.type === 'word' ? value.name : undefined

export const functionOf = (value: Value | undefined): string | undefined =>
  value?.type === 'function' ? value.name : undefined

/** The address in `url(…)`, quoted or not. */
export const urlOf = (value: Value | undefined): string | undefined =>
  value?.type === 'url' ? value.text : functionOf(value) === 'url' ? value?.children[0]?.text : undefined

export function split(values: Value[], mark = ','): Value[][] {
  const parts: Value[][] = [[]]
  for (const value of values) {
    if (isMark(value, mark)) parts.push([])
    else parts.at(-1)?.push(value)
  }
  return parts
}

/** The list, if no item of it failed to parse. */
export const allValid = <T>(items: (T | undefined)[]): T[] | undefined =>
  items.includes(undefined) ? undefined : (items as T[])

export const setOf = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/))

/** A look-up table for names that come from a page, where an object would also answer to `constructor`. */
export const tableOf = <T>(rows: Record<string, T>): ReadonlyMap<string | undefined, T> => new Map(Object.entries(rows))
