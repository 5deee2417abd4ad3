import * as z from 'zod/mini'

const count = z.int().check(z.positive())
const url = z.url({ protocol: /^https?$/ })
const name = z.string().check(z.minLength(1))

const remote = {
  /** The environment variable that holds the key. The key itself never goes in a config. */
  apiKeyEnv: z.optional(name),
  /** Origins that may be sent besides the public web. */
  alsoSend: z.optional(z.array(z.enum(['internal', 'mail', 'file', 'tool']))),
  /** One deadline for all the requests and retries of a scan. */
  timeoutMs: z.optional(count.check(z.maximum(3_600_000))),
  concurrency: z.optional(count),
  chunkChars: z.optional(z.int().check(z.minimum(1000))),
}

const remoteSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('jev'), url: z.optional(url), model: z.optional(name), ...remote }),
  z.strictObject({ type: z.literal('chat'), url, model: name, ...remote }),
])

export const detectorSchema = z.union([z.enum(['bundled', 'none']), remoteSchema], {
  error: 'expected "bundled", "none", { "type": "jev" } or { "type": "chat", "url": …, "model": … }',
})

export type RemoteConfig = z.output<typeof remoteSchema>

export type DetectorConfig = z.output<typeof detectorSchema>
