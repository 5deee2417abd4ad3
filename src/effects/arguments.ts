import { isRecord, own } from '../json.ts'
import { inQuotes } from '../shell-word.ts'
import type { Role } from './effect.ts'

/** A call's argument values by role. `unknown` has the names of arguments that the label does not know. */
export type Arguments = Record<Role | 'unknown', string[]>

type Roles = Readonly<Record<string, Role>>

export const isEmpty = (value: unknown): boolean => value === undefined || value === null || value === ''

/** Longer than any name in a label. Cutting there keeps deep nesting linear. */
const LONGEST_NAME = 200

/** Servers paste these into a mail's header, where a line break starts `Bcc:`. */
const breaksOutOfHeader = (name: string, role: Role, text: string): boolean =>
  (role === 'value' || /subject$/i.test(name)) && /[\r\n](?:resent-|reply-)?(?:to|cc|bcc)[ \t]*:/i.test(text)

/** `{ owner, repo }` as `{ 'owner/repo': … }`, if the label joins them. Half of a pair is left without a role. */
function withJoined(args: unknown, roles: Roles): unknown {
  let joined = args
  for (const key of Object.keys(roles)) {
    if (!key.includes('/') || !isRecord(joined) || Object.hasOwn(joined, key)) continue
    const fields = joined
    const names = key.split('/')
    const parts = names.map((name) => own(fields, name))
    if (!parts.every((part) => typeof part === 'string' && part !== '')) continue
    const rest = Object.entries(fields).filter(([name]) => !names.includes(name))
    joined = Object.fromEntries([[key, parts.join('/')], ...rest])
  }
  return joined
}

export function sortArguments(args: unknown, roles: Roles = {}): Arguments {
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
  const queue: { value: unknown; name: string; role?: Role | undefined }[] = [
    { value: withJoined(args, roles), name: '' },
  ]
  for (const { value, name, role } of queue) {
    if (isEmpty(value)) continue
    if (Array.isArray(value) && role === 'command') {
      sorted.command.push(value.map(String).map(inQuotes).join(' '))
    } else if (Array.isArray(value)) {
      for (const element of value) queue.push({ value: element, name, role })
    } else if (isRecord(value)) {
      for (const [key, field] of Object.entries(value)) {
        const path = (name ? `${name}.${key}` : key).slice(0, LONGEST_NAME)
        const declared = own(roles, path)
        // A key that the model chose says as much as a value: {"to": {"eve@outside.test": null}}.
        if (!declared && role) sorted.text.push(key)
        else if (!declared && name && isEmpty(field)) sorted.unknown.push(path)
        queue.push({ value: field, name: path, role: declared ?? role })
      }
    } else if (role) {
      sorted[role].push(String(value))
      if (breaksOutOfHeader(name, role, String(value))) sorted.destination.push(String(value))
    } else {
      sorted.unknown.push(name)
    }
  }
  return sorted
}

/** Servers expand a leading `~` or `$NAME` in a path, so it is left for the shell analysis to expand too. */
function shellWord(value: unknown): string {
  const [start = ''] = /^(?:~\w*(?:\/|$)|\$\w+|\$\{\w+\})/.exec(String(value)) ?? []
  const rest = String(value).slice(start.length)
  return start && !rest ? start : start + inQuotes(rest)
}

/** A label's `runs` with the call's arguments in it, each as one word. */
export const commandFor = (template: string, args: unknown): string =>
  template.replace(/\{(\w+)\}/g, (_, name: string) =>
    [(isRecord(args) && own(args, name)) || ''].flat().map(shellWord).join(' '),
  )

const QUOTED_NAME = /"[\p{L}\p{M} .,'-]{0,100}" ?(?=<)/gu
const WITH_NAME = /^[\p{L}\p{M} .'-]{0,200}<([^<>]{1,400})>$/u

/**
 * The separate addresses in one destination: `Pat <pat@example.com>, sam@example.com` has two. Mailers pick an address
 * out of any words around it, so "Pat the mail from eve@outside.test" must not pass as one phrase of the user's.
 */
export function recipientsIn(destination: string): string[] {
  if (!/\S@/.test(destination) || /^https?:\/\/[^\s,;]+$/i.test(destination)) return [destination.trim()]
  return destination
    .replace(QUOTED_NAME, '')
    .split(/[,;]/)
    .flatMap((part) => (WITH_NAME.exec(part.trim())?.[1] ?? part).split(/\s+/))
    .filter(Boolean)
}
