import type { Role } from '../effect.ts'

/** One entry for each of the space-separated names. */
export const each = <T>(value: T, names: string): Record<string, T> =>
  Object.fromEntries((names.match(/\S+/g) ?? []).map((name) => [name, value]))

/** A label's `args`, written by role: `roles({ destination: 'to cc', text: 'body' })`. */
export const roles = (byRole: Partial<Record<Role, string>>): Record<string, Role> =>
  Object.assign({}, ...Object.entries(byRole).map(([role, names]) => each(role, names)))
