import type { IncomingHttpHeaders } from 'node:http'
import { failure, type Notification, type Reply } from '../wire/message.ts'
import { HEADER_MISMATCH, isStateless, metaOf, VERSION_KEY } from '../wire/protocol.ts'
import { headerParameters } from './header-parameters.ts'

export const SESSION_HEADER = 'mcp-session-id'
export const VERSION_HEADER = 'mcp-protocol-version'

/** The parameter that `Mcp-Name` repeats, by method. */
const NAMED_BY: [method: RegExp, parameter: string][] = [
  [/^(tools\/call|prompts\/get|events\/(poll|stream|subscribe|unsubscribe))$/, 'name'],
  [/^resources\/read$/, 'uri'],
  [/^tasks\/(get|update|cancel)$/, 'taskId'],
]

const MAY_BE_ENCODED = /^mcp-(name$|param-)/
const ENCODED = /^=\?base64\?.*\?=$/
const DECIMAL = /^-?\d+(\.\d+)?$/

const isPlain = (text: string): boolean => /^[\t -~]*$/.test(text) && text === text.trim() && !ENCODED.test(text)

const encoded = (text: string): string => `=?base64?${Buffer.from(text).toString('base64')}?=`

/** Null, a list, an object and an integer outside the safe range have no header. */
function textOf(value: unknown): string | undefined {
  const isSafeNumber = typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER
  return isSafeNumber || typeof value === 'string' || typeof value === 'boolean' ? String(value) : undefined
}

/** What a stateless request repeats in headers for routers (SEP-2243), as it is in the body. */
function mirrored(message: Notification, inputSchema: unknown): [header: string, value: unknown][] {
  if (!isStateless(message)) return []
  const { method, params = {} } = message
  const parameter = NAMED_BY.find(([pattern]) => pattern.test(method))?.[1]
  return [
    [VERSION_HEADER, metaOf(message)[VERSION_KEY]],
    ['mcp-method', method],
    ...(parameter ? [['mcp-name', params[parameter]] as [string, unknown]] : []),
    ...headerParameters(inputSchema, params.arguments),
  ]
}

/** They are made from the body that was checked, never copied from the client. */
export function mirroredHeaders(message: Notification, inputSchema?: unknown): Record<string, string> {
  const headers = mirrored(message, inputSchema).flatMap(([header, value]) => {
    const text = textOf(value)
    // Proxies drop an empty header.
    return text === undefined ? [] : [[header, text && isPlain(text) ? text : encoded(text)]]
  })
  return Object.fromEntries(headers)
}

function agrees(header: string, given: IncomingHttpHeaders[string], value: unknown): boolean {
  const text = textOf(value)
  if (text === undefined || given === undefined) return text === given
  if (typeof value === 'number' && DECIMAL.test(String(given))) return Number(given) === value
  return (given === text && isPlain(text)) || (given === encoded(text) && MAY_BE_ENCODED.test(header))
}

/** The error that a server owes a request whose headers would tell a router something else than its body. */
export function mismatchIn(
  headers: IncomingHttpHeaders,
  message: Notification,
  inputSchema: unknown,
): Reply | undefined {
  const [name] = mirrored(message, inputSchema).find(([header, value]) => !agrees(header, headers[header], value)) ?? []
  return name ? failure(HEADER_MISMATCH, `The header ${name} is missing, or contradicts the body.`) : undefined
}
