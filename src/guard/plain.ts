import { types } from 'node:util'
import { GloveboxError } from '../errors.ts'
import { extended } from '../extended.ts'
import type { Call, CallResult } from './api.ts'
import { textInBytes } from './delivery.ts'

// The guard reads values as JSON, which shows a Set, a Map or an Error as `{}`. A recipient in a Set would go unjudged,
// and an Error's message would be handed back unread. So a program's values are first put in a form that shows it all.

/** Its content is still to come, so it cannot be read here. */
const isUnfinished = (value: object): boolean =>
  typeof Reflect.get(value, 'then') === 'function' ||
  typeof Reflect.get(value, 'arrayBuffer') === 'function' ||
  Symbol.asyncIterator in value ||
  (Symbol.iterator in value && 'next' in value)

const isReadAsItIs = (value: object): boolean =>
  types.isDate(value) || value instanceof URL || ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value)

/** An object if the keys allow it, else the pairs. */
function fromPairs(pairs: [unknown, unknown][]): unknown {
  const named = Object.fromEntries(pairs.filter(([key]) => typeof key !== 'object'))
  return Object.keys(named).length === pairs.length ? named : pairs
}

const hasToJson = (value: unknown): value is { toJSON(): unknown } => typeof Object(value).toJSON === 'function'

const withoutMethods = (value: object): object =>
  Object.fromEntries(Object.entries(value).filter(([, field]) => typeof field !== 'function'))

/** What an instance of a class holds, or what an object's `toJSON` shows of it. */
function contentOf(value: object, name: string): unknown {
  if (isUnfinished(value)) {
    throw new GloveboxError('ERR_USAGE', `${name} holds a promise, a stream or a body. Pass its text or its bytes.`)
  }
  if (types.isNativeError(value) || value instanceof Error) return String(value)
  const json = hasToJson(value) ? value.toJSON() : value
  // `toJSON` is called once, though a copy that it makes may have it too.
  if (json !== value) return hasToJson(json) && !isInstance(json) ? withoutMethods(json) : json
  if (types.isBoxedPrimitive(value)) return value.valueOf()
  const fields = withoutMethods(value)
  if (!(Symbol.iterator in value)) return fields
  const items = [...(value as Iterable<[unknown, unknown]>)]
  const content = 'get' in value ? fromPairs(items) : items
  return Object.keys(fields).length > 0 ? { items: content, ...fields } : content
}

const isInstance = (value: object): boolean =>
  !Array.isArray(value) && Object.getPrototypeOf(Object.getPrototypeOf(value) ?? Object.prototype) !== null

function plainWithin(value: unknown, name: string, path: Set<object>): unknown {
  if (typeof value === 'bigint') return String(value)
  if (typeof value !== 'object' || value === null) return value
  // Bytes that are the whole value are read as a document. In a field, JSON would show them as numbers.
  if (path.size > 0 && value instanceof Uint8Array) return textInBytes(value) ?? value
  if (path.has(value)) throw new GloveboxError('ERR_USAGE', `${name} holds itself, so it is not JSON.`)
  path.add(value)
  let shown: unknown = value
  if (!isInstance(value) && !hasToJson(value)) {
    for (const [key, field] of Object.entries(value)) {
      const changed = plainWithin(field, name, path)
      if (Object.is(changed, field)) continue
      if (shown === value) shown = Array.isArray(value) ? [...value] : { ...value }
      Reflect.set(shown as object, key, changed)
    }
  } else if (!isReadAsItIs(value)) shown = plainWithin(contentOf(value, name), name, path)
  path.delete(value)
  return shown
}

/** `value` in a form of which JSON shows everything. What is in that form already is not copied. */
export function plain(value: unknown, name: string): unknown {
  try {
    return plainWithin(value, name, new Set())
  } catch (cause) {
    if (cause instanceof GloveboxError) throw cause
    // What a getter or a `toJSON` throws may hold outside text, and the model reads the message.
    throw new GloveboxError('ERR_INPUT_MALFORMED', `${name} is not JSON, or is nested too deeply.`, { cause })
  }
}

/** A field that is `null` is left out. Sessions with `parent: null` would otherwise share a parent of that name. */
export const withoutNulls = <T extends object>(fields: T): T =>
  Object.values(fields).includes(null)
    ? (Object.fromEntries(Object.entries(fields).filter(([, field]) => field !== null)) as T)
    : fields

export function plainCall<C extends Call>(given: C): C {
  const call = withoutNulls(given)
  const args = plain(call.args, 'args')
  return args === call.args ? call : extended(call, { args })
}

export function plainResult(given: CallResult): CallResult {
  const call = plainCall(given)
  const result = plain(call.result, 'result')
  if (result === call.result && !call.parts) return call
  return extended(call, {
    result,
    parts: call.parts?.map((part) => extended(part, { value: plain(part.value, 'A part') })),
    error: call.error ?? call.result instanceof Error,
  })
}
