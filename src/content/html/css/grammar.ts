import type { Palette } from './colors.ts'
import { type Length, type Metrics, parseLength, pixels } from './numbers.ts'
import { setOf, type Value, wordOf } from './values.ts'

/** What a value may refer to: the element's font size and colour, and the document's mode. */
export interface Context extends Metrics, Palette {
  quirks: boolean
}

/** Gives the computed value, or `undefined` if the browser would drop the declaration as invalid. */
export type Parser<T> = (values: Value[], context: Context) => T | undefined

export const single =
  <T>(parse: (value: Value, context: Context) => T | undefined): Parser<T> =>
  (values, context) =>
    values.length === 1 && values[0] ? parse(values[0], context) : undefined

export function keyword(words: string): Parser<string> {
  const allowed = setOf(words)
  return single((value) => (allowed.has(wordOf(value) ?? '') ? value.name : undefined))
}

/** The keywords, which mean "nothing set", or what `parse` takes. */
export function nullOr<T>(words: string, parse: Parser<T>): Parser<T | null> {
  const nothing = keyword(words)
  return (values, context) => (nothing(values, context) ? null : parse(values, context))
}

/** A length where quirks mode lets a bare number stand for pixels. */
export const quirkyLength = (value: Value | undefined, context: Context): Length | undefined =>
  context.quirks && value?.type === 'number' && !value.name ? pixels(value.number) : parseLength(value, context)

export const length = single(quirkyLength)

/** A negative literal is invalid, while a negative `calc()` is clamped. */
export const size = single((value, context): Length | undefined => {
  const at = value.number < 0 ? undefined : quirkyLength(value, context)
  return at && ((whole) => Math.max(0, at(whole)))
})
