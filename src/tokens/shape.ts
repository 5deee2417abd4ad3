// A chain is parsed on the path of a call, where a schema library would cost a third as much again as the signatures.
import { isRecord, own } from '../json.ts'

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
  const checks = { ...required, ...optional }
  const names = Object.keys(required)
  return (value) =>
    isRecord(value) &&
    names.every((name) => Object.hasOwn(value, name)) &&
    Object.keys(value).every((name) => own(checks, name)?.(value[name]))
}
