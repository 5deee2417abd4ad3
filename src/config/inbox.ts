import * as z from 'zod/mini'

const isOrigin = (text: string): boolean => URL.canParse(text) && new URL(text).href === `${new URL(text).origin}/`

/** `fetch` refuses a URL with a password in it, and would say so only when a request waits. */
const isPostable = (text: string): boolean =>
  URL.canParse(text) && /^https?:$/.test(new URL(text).protocol) && !(new URL(text).username || new URL(text).password)

export const inboxSchema = z.partial(
  z.strictObject({
    /** Whether a waiting request raises a desktop notification. Default: true. */
    notify: z.boolean(),
    /** Gets a link to each waiting request, and no content. */
    webhook: z.string().check(z.refine(isPostable, 'expected an http:// or https:// URL with no user or password')),
    /** Where a proxy of the user's shows the inbox to other devices. Read when the server starts. */
    url: z
      .string()
      .check(z.refine((text) => /^https:/i.test(text) && isOrigin(text), 'expected an https:// URL with no path')),
  }),
)
