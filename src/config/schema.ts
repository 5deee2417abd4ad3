import * as z from 'zod/mini'
import { detectorSchema } from '../detect/config.ts'
import { labelSchema } from '../effects/labels/schema.ts'
import { fetchSchema } from '../fetch/config.ts'
import { DEFAULT_LIMITS, type Limits } from '../limits.ts'
import { trustSchema } from '../policy/config.ts'
import { LONGEST_TIMER_MS } from '../time.ts'
import { inboxSchema } from './inbox.ts'
import { modulesSchema } from './modules.ts'
import { serverSchema } from './server.ts'

/** Some of these are times. */
const count = z.int().check(z.positive(), z.maximum(LONGEST_TIMER_MS))
/** A pattern, a variable or a backslash that JSON took for an escape would match no file, and so protect none. */
const path = z.string().check(
  z.regex(
    /^(?![$%]|~[^/])(?!.*(?:\$\{|[/\\]\$[A-Z_]{2,}(?:[/\\]|$)|%[A-Za-z_]{3,}%))[^*]+$/,
    'expected a path, which may start with ~/ and has no * or variable',
  ),
  z.refine((text) => !/\p{Cc}/u.test(text), 'expected a path with each backslash doubled'),
)
const publicKey = z.string().check(z.regex(/^[\w-]{43}$/, 'expected an Ed25519 public key in base64url'))
const chatAddress = z
  .string()
  .check(z.regex(/^[a-z][\w-]*:[^\s*]+$/, 'expected CHANNEL:ID, such as telegram:123456789'))
const tools = z.record(z.string(), labelSchema)

export const configSchema = z.partial(
  z.strictObject({
    $schema: z.string(),
    mode: z.enum(['auto', 'unattended', 'never']),
    detector: detectorSchema,
    store: z.string().check(z.regex(/^postgres(ql)?:\/\//, 'expected a postgres:// URL')),
    server: serverSchema,
    inbox: inboxSchema,
    strict: z.boolean(),
    taintGate: z.boolean(),
    fetch: fetchSchema,
    /** For sessions that bring no folder of their own, such as a gateway's. */
    workspace: z.array(path),
    folders: z.partial(z.strictObject({ external: z.array(path), outbound: z.array(path) })),
    /** More files that no agent may change, such as an MCP client's config. */
    protect: z.array(path),
    self: z.array(z.string()),
    /** The owner of an assistant, on each chat service. */
    owner: z.array(chatAddress),
    /** Scheduled prompts that count as the user's own words. */
    schedules: z.array(z.string().check(z.minLength(1))),
    trust: trustSchema,
    tools,
    servers: z.record(z.string(), z.strictObject({ tools })),
    modules: modulesSchema,
    /** Whether a yes given in a host's own prompt may cover later calls. */
    hostApprovals: z.boolean(),
    tokens: z.partial(z.strictObject({ require: z.boolean(), issuers: z.array(publicKey) })),
    evidenceDays: z.number().check(z.nonnegative(), z.maximum(36_500)),
    limits: z.partialRecord(z.enum(Object.keys(DEFAULT_LIMITS) as (keyof Limits)[]), count),
  }),
)

export type Config = z.output<typeof configSchema>
