// A chain is parsed on the path of a call, where a schema library would cost a third as much again as the signatures.
import { isRecord } from '../json.ts'

export type Check = (value: unknown) => boolean

/** Bounds the work of comparing a child's list with its parent's. */
const LONGEST_LIST = 256

export const isString: Check = (value) => typeof value === 'string' && value !== ''
export const isFlag: Check = (value) => typeof value === 'boolean'
export const isCount: Check = (value) => Number.isSafeInteger(value) && (value as number) >= 0
export const isAnything: Check = () => true

export const is =
  (wanted: string): Check =>
  (value) =>
    value === wanted

export const matching =
  (pattern: RegExp): Check =>
  (value) =>
    typeof value === 'string' && pattern.test(value)

export const listOf =
  (check: Check, longest = LONGEST_LIST): Check =>
  (value) =>
    Array.isArray(value) && value.length <= longest && value.every(check)

export const recordOf =
  (check: Check): Check =>
  (value) =>
    isRecord(value) && Object.values(value).every(check)

/** An object with no other fields than these: one that we do not know may have been meant to narrow. */
export function shape(required: Record<string, Check>, optional: Record<string, Check> = {}): Check {
  const fields = new Map(
    Object.entries({ ...required, ...optional }).map(([name, check]) => [name, { check, isNeeded: name in required }]),
  )
  const needed = Object.keys(required).length
  return (value) => {
    if (!isRecord(value)) return false
    let found = 0
    for (const name in value) {
      const field = fields.get(name)
      if (!field?.check(value[name])) return false
      if (field.isNeeded) found++
    }
    return found === needed
  }
}
