import * as z from 'zod/mini'

const entries = z.optional(z.array(z.string().check(z.minLength(1))))

export const fetchSchema = z.strictObject({ allow: entries, deny: entries, allowPrivate: entries })

export type FetchConfig = z.output<typeof fetchSchema>
