import { hostMatches, webUrl } from '../effects/hosts.ts'
import { isRecord, own } from '../json.ts'
import { isSameJson } from './jws.ts'
import { type Check, isAnything, isFlag, isString, listOf, matching, shape } from './shape.ts'

type Scalar = string | number | boolean | null

/** What one argument may be. All but `host_in` are the core types of the attenuating-token draft. */
export type Constraint = { optional?: boolean } & (
  | { constraint_type: 'wildcard' }
  | { constraint_type: 'exact'; value: unknown }
  | { constraint_type: 'one_of'; values: Scalar[] }
  | { constraint_type: 'not_one_of'; excluded: Scalar[] }
  | { constraint_type: 'range'; min?: number; max?: number; min_inclusive?: boolean; max_inclusive?: boolean }
  | { constraint_type: 'contains'; required: Scalar[] }
  | { constraint_type: 'subset'; allowed: Scalar[] }
  | { constraint_type: 'host_in'; hosts: string[] }
  | { constraint_type: 'all'; constraints: Constraint[] }
  | { constraint_type: 'any'; constraints: Constraint[] }
)

type Type = Constraint['constraint_type']
type Of<T extends Type> = Extract<Constraint, { constraint_type: T }>

interface Row<C> {
  accepts(constraint: C, value: unknown): boolean
  /** For two of this type: whether the parent accepts all that the child does. */
  covers?(parent: C, child: C): boolean
}

export const ANY_HOST = '*'

export const isHost: Check = matching(/^(?:\*|[a-z\d_](?:[a-z\d_.-]{0,251}[a-z\d])?|\[[a-f\d:]{2,39}\])$/)

/** Whether `host` is one of `hosts`, or lies under one. */
export const isAmong = (host: string, hosts: readonly string[]): boolean =>
  hosts.includes(ANY_HOST) || (host !== ANY_HOST && hostMatches(host, hosts))

const PLAIN_START = /^(?:https?:\/\/)?(?:[^\s/\\?#@%:]+|\[[a-f\d:]+\])(?::\d+)?(?:[/?#]|$)/i

/** A URL's host, unless parsers could disagree about it, as they do over `https://good.test\@evil.test`. */
export const hostOf = (address: string): string | undefined =>
  PLAIN_START.test(address) ? webUrl(address)?.hostname : undefined

const isScalar: Check = (value) => value === null || ['string', 'number', 'boolean'].includes(typeof value)

const hasAll = (list: readonly unknown[], wanted: readonly unknown[]): boolean =>
  wanted.every((value) => list.includes(value))

function rangeCovers(parent: Of<'range'>, child: Of<'range'>): boolean {
  const within = (gap: number, parentInclusive = true, childInclusive = true) =>
    gap > 0 || (gap === 0 && (parentInclusive || !childInclusive))
  return (
    (parent.min === undefined ||
      within((child.min ?? -Infinity) - parent.min, parent.min_inclusive, child.min_inclusive)) &&
    (parent.max === undefined ||
      within(parent.max - (child.max ?? Infinity), parent.max_inclusive, child.max_inclusive))
  )
}

const TYPES: { [T in Type]: Row<Of<T>> } = {
  wildcard: { accepts: () => true },
  exact: { accepts: (exact, value) => isSameJson(exact.value, value) },
  one_of: { accepts: ({ values }, value) => hasAll(values, [value]) },
  not_one_of: {
    // A list that holds an excluded value is not that value, but a tool may well take it so.
    accepts: ({ excluded }, value) => isScalar(value) && !hasAll(excluded, [value]),
    covers: (parent, child) => hasAll(child.excluded, parent.excluded),
  },
  range: {
    accepts: (range, value) =>
      typeof value === 'number' && rangeCovers(range, { constraint_type: 'range', min: value, max: value }),
    covers: rangeCovers,
  },
  contains: {
    accepts: ({ required }, value) => Array.isArray(value) && hasAll(value, required),
    covers: (parent, child) => hasAll(child.required, parent.required),
  },
  subset: {
    accepts: ({ allowed }, value) => Array.isArray(value) && hasAll(allowed, value),
    covers: (parent, child) => hasAll(parent.allowed, child.allowed),
  },
  host_in: {
    accepts({ hosts }, value) {
      const host = typeof value === 'string' ? hostOf(value) : undefined
      return host !== undefined && isAmong(host, hosts)
    },
    covers: (parent, child) => child.hosts.every((host) => isAmong(host, parent.hosts)),
  },
  all: { accepts: ({ constraints }, value) => constraints.every((clause) => accepts(clause, value)) },
  any: { accepts: ({ constraints }, value) => constraints.some((clause) => accepts(clause, value)) },
}

const rowOf = ({ constraint_type }: Constraint) => TYPES[constraint_type] as Row<Constraint>

export const accepts = (constraint: Constraint, value: unknown): boolean => rowOf(constraint).accepts(constraint, value)

/** True only if `parent` accepts every value that `child` does. A pair that cannot be compared is not covered. */
export function covers(parent: Constraint, child: Constraint): boolean {
  if (parent.constraint_type === 'wildcard') return true
  if (child.constraint_type === 'exact') return accepts(parent, child.value)
  if (child.constraint_type === 'one_of') return child.values.every((value) => accepts(parent, value))
  if (child.constraint_type === 'any') return child.constraints.every((clause) => covers(parent, clause))
  if (parent.constraint_type === 'all') return parent.constraints.every((clause) => covers(clause, child))
  if (child.constraint_type === 'all' && child.constraints.some((clause) => covers(parent, clause))) return true
  if (parent.constraint_type === 'any') return parent.constraints.some((clause) => covers(clause, child))
  return parent.constraint_type === child.constraint_type && rowOf(parent).covers?.(parent, child) === true
}

// Comparing two nests of `all` and `any` takes time exponential in their depth.
const MOST_NESTING = 3
const MOST_CLAUSES = 8

function constraintCheck(nesting: number): Check {
  const fields = (required: Record<string, Check>, optional: Record<string, Check> = {}) =>
    shape({ constraint_type: isString, ...required }, { optional: isFlag, ...optional })
  const scalars = listOf(isScalar)
  const clauses = nesting > 0 ? fields({ constraints: listOf(constraintCheck(nesting - 1), MOST_CLAUSES) }) : undefined
  const shapes: Record<Type, Check | undefined> = {
    wildcard: fields({}),
    exact: fields({ value: isAnything }),
    one_of: fields({ values: scalars }),
    not_one_of: fields({ excluded: scalars }),
    range: fields({}, { min: Number.isFinite, max: Number.isFinite, min_inclusive: isFlag, max_inclusive: isFlag }),
    contains: fields({ required: scalars }),
    subset: fields({ allowed: scalars }),
    host_in: fields({ hosts: listOf(isHost) }),
    all: clauses,
    any: clauses,
  }
  return (value) =>
    isRecord(value) && typeof value.constraint_type === 'string' && own(shapes, value.constraint_type)?.(value) === true
}

export const isConstraint: Check = constraintCheck(MOST_NESTING)
