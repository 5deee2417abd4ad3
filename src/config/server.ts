import * as z from 'zod/mini'

const portSchema = z.int().check(z.minimum(0), z.maximum(65_535))

/** Read when the server starts. */
export const serverSchema = z.partial(
  z.strictObject({
    /** The loopback port of the operator's side. Default: any free one. */
    port: portSchema,
    /** How long a server that started on demand stays with nobody connected. */
    idleSeconds: z.number().check(z.positive(), z.maximum(2_000_000)),
  }),
)
