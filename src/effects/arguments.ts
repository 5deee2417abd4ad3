import { isRecord, own } from '../json.ts'
import type { Role } from './effect.ts'

/** A call's argument values by role. `unknown` has the names of arguments that the label does not know. */
export type Arguments = Record<Role | 'unknown', string[]>

const isEmpty = (value: unknown): boolean => value === undefined || value === null || value === ''

export function sortArguments(args: unknown, roles: Readonly<Record<string, Role>> = {}): Arguments {
  const sorted: Arguments = {
    destination: [],
    item: [],
    title: [],
    text: [],
    value: [],
    path: [],
    command: [],
    unknown: [],
  }
  const queue: { value: unknown; name: string; role: Role | undefined }[] = [{ value: args, name: '', role: undefined }]
  for (const { value, name, role } of queue) {
    if (isEmpty(value)) continue
    if (Array.isArray(value) && role === 'command') {
      sorted.command.push(value.map((word) => `'${String(word).replaceAll("'", `'\\''`)}'`).join(' '))
    } else if (Array.isArray(value)) {
      for (const element of value) queue.push({ value: element, name, role })
    } else if (isRecord(value)) {
      for (const [key, field] of Object.entries(value)) {
        const path = name ? `${name}.${key}` : key
        const declared = own(roles, path)
        // A key that the model chose says as much as a value: {"to": {"eve@outside.test": null}}.
        if (role && !declared) sorted.text.push(key)
        queue.push({ value: field, name: path, role: declared ?? role })
      }
    } else if (role) {
      sorted[role].push(String(value))
    } else {
      sorted.unknown.push(name)
    }
  }
  return sorted
}

/** The separate addresses in one destination: `Pat <pat@example.com>, sam@example.com` has two. */
export function recipientsIn(destination: string): string[] {
  if (!destination.includes('@') || destination.includes('://')) return [destination.trim()]
  return destination
    .split(/[,;]/)
    .map((part) => /^[\p{L}\p{M} .'"-]*<([^<>]+)>$/u.exec(part.trim())?.[1] ?? part.trim())
    .filter(Boolean)
}
