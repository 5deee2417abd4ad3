import { en } from 'zod/locales'
import * as z from 'zod/mini'
import { GloveboxError } from '../errors.ts'
import type { Call, CallResult, Definition, Part, SessionOptions } from '../guard/api.ts'

/** A schema for every field of `T`, so that a field added to the guard's API cannot be forgotten here. */
export type Fields<T> = { [Key in keyof T]-?: z.ZodMiniType<T[Key]> }

/** `async` is what zod would add to a copy of this at each parse, the slow way: see `extended`. */
const IN_ENGLISH = { error: en().localeError, async: false }

/** Input objects are strict: a field that this version does not know may be one that should have tightened a call. */
export function validate<T>(schema: z.ZodMiniType<T>, value: unknown): T {
  const parsed = z.safeParse(schema, value, IN_ENGLISH)
  if (parsed.success) return parsed.data
  const hint = z.prettifyError(parsed.error).slice(0, 1000)
  throw new GloveboxError('ERR_USAGE', 'The request to the guard is not valid.', { hint })
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch (cause) {
    throw new GloveboxError('ERR_USAGE', 'The request to the guard is not JSON.', { cause })
  }
}

/** Ids and names end up in the store's keys, which PostgreSQL bounds. */
export const name = z.string().check(z.minLength(1), z.maxLength(400))
export const answer = z.enum(['once', 'task', 'no'])

const flag = z.optional(z.boolean())
const json = z.optional(z.unknown())

export const sessionOptions = z.strictObject({
  host: z.optional(name),
  workspace: z.optional(z.string()),
  userHome: z.optional(z.string()),
  parent: z.optional(name),
  unattended: flag,
  withhold: flag,
  confines: flag,
  // The holder's key has no field here: it stays with the client.
  token: z.optional(z.strictObject({ chain: z.array(z.string()) })),
} satisfies Fields<SessionOptions>)

export const call = z.strictObject({
  id: z.optional(name),
  idMayRecur: flag,
  tool: name,
  args: json,
  server: z.optional(name),
  annotations: z.optional(z.record(z.string(), z.unknown())),
  cwd: z.optional(z.string()),
  hostAsks: flag,
  joins: z.optional(name),
  proof: z.optional(z.string()),
} satisfies Fields<Call>)

/** JSON drops a key whose value is `undefined`. */
const anyValue = z._default(z.unknown(), null)

const part = z.strictObject({
  value: anyValue,
  type: z.optional(z.string()),
  base64: flag,
  source: z.optional(z.string()),
  styleSheets: z.optional(z.record(z.string(), z.string())),
} satisfies Fields<Part>)

export const callResult = z.strictObject({
  ...call.shape,
  result: json,
  parts: z.optional(z.array(part)),
  error: flag,
  aside: flag,
  isPrompt: flag,
  unread: z.optional(z.array(z.string())),
} satisfies Fields<CallResult>)

export const definition = z.strictObject({
  kind: z.enum(['tool', 'instructions']),
  name: z.string(),
  definition: anyValue,
} satisfies Fields<Definition>)
