import { GloveboxError } from './errors.ts'
import { isRecord } from './json.ts'

// Types do not reach a caller in plain JavaScript, so the library checks its arguments where they come in.

/** Throws ERR_USAGE unless the value, which the caller knows by `name`, is of the right kind. */
export type Check = (value: unknown, name: string) => void

function kindOf(value: unknown): string {
  if (value === null || /^(?:undefined|number|boolean)$/.test(typeof value)) return String(value)
  return `of type ${value?.constructor?.name ?? 'Object'}`
}

export const kind =
  (expected: string, fits: (value: unknown) => boolean): Check =>
  (value, name) => {
    if (!fits(value))
      throw new GloveboxError('ERR_USAGE', `${name} must be ${expected}.`, { hint: `It is ${kindOf(value)}.` })
  }

export const aString = kind('a string', (value) => typeof value === 'string')
export const aBoolean = kind('true or false', (value) => typeof value === 'boolean')
export const anAmount = kind('a number, 0 or more', (value) => typeof value === 'number' && value >= 0)
export const aFunction = kind('a function', (value) => typeof value === 'function')

export const oneOf = (...words: string[]): Check =>
  kind(`one of "${words.join('", "')}"`, (value) => words.includes(value as string))

export const optional =
  (check: Check): Check =>
  (value, name) => {
    if (value !== undefined && value !== null) check(value, name)
  }

const anObject = kind('an object', isRecord)
const aList = kind('an array', Array.isArray)

/** An object whose fields are right. Those in `required` must be there. */
export const objectWith =
  (fields: Record<string, Check>, ...required: string[]): Check =>
  (value, name) => {
    anObject(value, name)
    for (const key in fields) {
      const field = (value as Record<string, unknown>)[key]
      if ((field !== undefined && field !== null) || required.includes(key)) fields[key]?.(field, `${name}.${key}`)
    }
  }

export const listOf =
  (check: Check): Check =>
  (value, name) => {
    aList(value, name)
    for (const [at, item] of (value as unknown[]).entries()) check(item, `${name}[${at}]`)
  }
