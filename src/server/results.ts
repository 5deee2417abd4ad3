// What the agent API answers, for its OpenAPI description. The method table checks each against the guard's types.
import * as z from 'zod/mini'
import { answer } from './schemas.ts'

const count = z.int()

export const failure = z.object({
  error: z.object({ code: z.string(), message: z.string(), hint: z.optional(z.string()) }),
})

const paths = z.optional(z.array(z.string()))
const limit = z.optional(count)

const permit = z.object({
  read: paths,
  write: paths,
  hosts: z.array(z.string()),
  limits: z.object({ timeMs: limit, memoryBytes: limit, outputBytes: limit, writeBytes: limit }),
})

export const decision = z.object({
  id: z.string(),
  outcome: z.enum(['allow', 'confine', 'ask', 'deny']),
  reasons: z.array(z.object({ code: z.string(), message: z.string() })),
  message: z.string(),
  answers: z.optional(z.array(answer)),
  request: z.optional(z.string()),
  paths,
  permit: z.optional(permit),
})

export const admitted = z.object({
  result: z.unknown(),
  text: z.string(),
  parts: z.array(z.object({ value: z.unknown(), text: z.string() })),
  trust: z.enum(['clean', 'suspect', 'quarantine']),
  external: z.boolean(),
  notice: z.optional(z.string()),
  withheld: z.boolean(),
  stripped: count,
})

export const reviews = z.array(z.object({ status: z.enum(['pinned', 'changed', 'flagged']), definition: z.unknown() }))

export const status = z.object({
  id: z.string(),
  taint: z.enum(['clean', 'tainted', 'quarantined']),
  sources: count,
  suspect: count,
})
