import * as z from 'zod/mini'
import { detectorSchema } from '../detect/config.ts'
import { fetchSchema } from '../fetch/config.ts'
import { DEFAULT_LIMITS, type Limits } from '../limits.ts'
import { serverSchema } from './server.ts'

const count = z.int().check(z.positive())

export const configSchema = z.partial(
  z.strictObject({
    $schema: z.string(),
    mode: z.enum(['auto', 'unattended', 'never']),
    detector: detectorSchema,
    store: z.string().check(z.regex(/^postgres(ql)?:\/\//, 'expected a postgres:// URL')),
    server: serverSchema,
    fetch: fetchSchema,
    limits: z.partialRecord(z.enum(Object.keys(DEFAULT_LIMITS) as (keyof Limits)[]), count),
  }),
)

export type Config = z.output<typeof configSchema>
