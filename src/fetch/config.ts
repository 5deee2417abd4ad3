import * as z from 'zod/mini'
import { parseOpening } from './opening.ts'

const DOMAIN = /^(\*?\.)?[^\s,;|/:*@?#[\]]+$|^\[[\da-f:.]+\]$/i

const listOf = (isValid: (entry: string) => unknown, expected: string) =>
  z.optional(z.array(z.string().check(z.refine(isValid, `expected ${expected}`))))

// An entry such as "https://example.com/" would match no host, and so deny nothing.
const domains = listOf((entry) => DOMAIN.test(entry), 'a domain such as "example.com", with no scheme, port or path')

export const fetchSchema = z.strictObject({
  allow: domains,
  deny: domains,
  allowPrivate: listOf(parseOpening, '"host:port", a host, or a range such as "10.1.0.0/16"'),
  proxy: z.optional(z.url({ protocol: /^https?$/, error: 'expected a URL such as "http://proxy.example.com:3128"' })),
})

export type FetchConfig = z.output<typeof fetchSchema>
