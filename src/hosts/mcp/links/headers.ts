import { fieldsOf, LongInteger } from '../wire/json.ts'
import type { Notification } from '../wire/message.ts'
import { isStateless, metaOf, VERSION_KEY } from '../wire/protocol.ts'

export const SESSION_HEADER = 'mcp-session-id'
export const VERSION_HEADER = 'mcp-protocol-version'

/** The parameter that `Mcp-Name` repeats, by method. */
const NAMED_BY: [method: RegExp, parameter: string][] = [
  [/^(tools\/call|prompts\/get|events\/(poll|stream|subscribe|unsubscribe))$/, 'name'],
  [/^resources\/read$/, 'uri'],
  [/^tasks\/(get|update|cancel)$/, 'taskId'],
]

const TOKEN = /^[!#$%&'*+.^_`|~\w-]+$/
const ENCODED = /^=\?base64\?(.*)\?=$/

function encode(value: string): string {
  const plain = /^[\t -~]+$/.test(value) && value === value.trim() && !ENCODED.test(value)
  return plain ? value : `=?base64?${Buffer.from(value).toString('base64')}?=`
}

export const decodeHeader = (value: string): string =>
  value.replace(ENCODED, (_all, encoded: string) => Buffer.from(encoded, 'base64').toString())

function parameterHeaders(schema: unknown, value: unknown): [string, string][] {
  const { properties, 'x-mcp-header': name } = fieldsOf(schema)
  if (typeof name !== 'string' || !TOKEN.test(name)) {
    return Object.entries(fieldsOf(properties)).flatMap(([key, inner]) => parameterHeaders(inner, fieldsOf(value)[key]))
  }
  const primitive = value instanceof LongInteger ? value.digits : value
  const isPrimitive = ['string', 'number', 'boolean'].includes(typeof primitive)
  return isPrimitive ? [[`mcp-param-${name}`, encode(String(primitive))]] : []
}

/**
 * The headers in which a stateless request repeats its body for routers (SEP-2243).
 * They are made from the body that was checked, never copied from the client.
 */
export function mirroredHeaders(message: Notification, inputSchema?: unknown): Record<string, string> {
  if (!isStateless(message)) return {}
  const { method, params = {} } = message
  const parameter = NAMED_BY.find(([pattern]) => pattern.test(method))?.[1]
  const name = parameter && params[parameter]
  return {
    [VERSION_HEADER]: String(metaOf(message)[VERSION_KEY]),
    'mcp-method': method,
    ...(typeof name === 'string' && { 'mcp-name': encode(name) }),
    ...Object.fromEntries(parameterHeaders(inputSchema, params.arguments)),
  }
}
