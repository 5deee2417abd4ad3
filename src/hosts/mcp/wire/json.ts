import { randomUUID } from 'node:crypto'

export type Fields = Record<string, unknown>

/** An integer that a double would round, such as a 64-bit message id. The guard sees its digits as a string. */
export class LongInteger {
  readonly digits: string

  constructor(digits: string) {
    this.digits = digits
  }

  toJSON(): string {
    return this.digits
  }
}

export const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype

/** `value` if it is a JSON object, else an empty one, for reading a field that a peer may have left out. */
export const fieldsOf = (value: unknown): Fields => (isFields(value) ? value : {})

export const mapFields = (fields: Fields, change: (value: unknown, key: string) => unknown): Fields =>
  Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, change(value, key)]))

// Node 20 has no JSON.rawJSON, so long integers cross JSON.parse and JSON.stringify as marked strings.
const MARK = randomUUID()
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, 'g')
const LONG_INTEGER_LIKELY = /[:,[]\s*-?\d{16}/
const LONG_DIGITS = /"-?\d{16}/
const ESCAPE_QUOTE_OR_NUMBER = /\\.|"|-?\d[\d.eE+-]*/g

function markLongIntegers(text: string): string {
  let quoted = false
  return text.replace(ESCAPE_QUOTE_OR_NUMBER, (token) => {
    if (token === '"') quoted = !quoted
    return !quoted && /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${MARK}${token}"` : token
  })
}

/** `JSON.parse`, but no integer is rounded. Of two equal keys the last counts, and only it is ever passed on. */
export function parseJson(text: string): unknown {
  if (!LONG_INTEGER_LIKELY.test(text)) return JSON.parse(text)
  return JSON.parse(markLongIntegers(text), (_key, value: unknown) =>
    typeof value === 'string' && value.startsWith(MARK) ? new LongInteger(value.slice(MARK.length)) : value,
  )
}

function markedValue(this: Fields, key: string, value: unknown): unknown {
  return this[key] instanceof LongInteger ? MARK + value : value
}

export function stringifyJson(value: unknown, indent?: number): string {
  const text = JSON.stringify(value, undefined, indent)
  return LONG_DIGITS.test(text) ? JSON.stringify(value, markedValue, indent).replace(MARKED, '$1') : text
}
