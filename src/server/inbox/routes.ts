import type { HttpBindings } from '@hono/node-server'
import type { Context, Hono, MiddlewareHandler } from 'hono'
import { bodyLimit } from 'hono/body-limit'
import * as z from 'zod/mini'
import { GloveboxError } from '../../errors.ts'
import { DEFAULT_LIMITS } from '../../limits.ts'
import { bearerOf } from '../http.ts'
import { parseJson, validate } from '../schemas.ts'
import { type Inbox, openSignedIn } from './inbox.ts'
import { inboxLink, loopbackOrigin } from './links.ts'
import { isOwnUser } from './own-user.ts'
import { verifyApart } from './verify.ts'

const SIGN_IN_BYTES = 1024
const OPEN_GAP_MS = 3000
const MOST_RECEIPTS = 2000

const signIn = z.strictObject({ code: z.string() })
const card = z.strictObject({ request: z.optional(z.string().check(z.regex(/^[0-9a-f]{1,64}$/))) })
const receiptQuery = z.object({
  limit: z._default(z.coerce.number().check(z.multipleOf(1), z.minimum(1), z.maximum(MOST_RECEIPTS)), 100),
  session: z.optional(z.string()),
})

const socketOf = (c: Context) => (c.env as HttpBindings).incoming.socket
const portOf = (c: Context): number => socketOf(c).localPort ?? 0

export const atMost = (bytes: number): MiddlewareHandler =>
  bodyLimit({
    maxSize: bytes,
    onError() {
      const size = bytes % 2 ** 20 === 0 ? `${bytes / 2 ** 20} MiB` : `${bytes} bytes`
      throw new GloveboxError('ERR_INPUT_TOO_LARGE', `The request is over the limit of ${size}.`)
    },
  })

/** The two ways in for a browser that has no key yet. */
export function serveSignIn(app: Hono, inbox: Inbox): void {
  let openedAt = Number.NEGATIVE_INFINITY

  app.post('/sign-in', atMost(SIGN_IN_BYTES), async (c) => {
    const { code } = validate(signIn, parseJson(await c.req.text()))
    const key = inbox.signIns.redeem(code, await isOwnUser(socketOf(c)))
    if (!key) throw new GloveboxError('ERR_UNAUTHORIZED', 'This link has been used, or has expired.')
    return c.json({ key })
  })

  // For whoever followed a link with no credential. The caller gets nothing: the user's own browser is signed in.
  app.post('/sign-in/desktop', atMost(SIGN_IN_BYTES), async (c) => {
    const { request } = validate(card, parseJson(await c.req.text()))
    if (c.req.header('origin') !== loopbackOrigin(portOf(c)) || !(await isOwnUser(socketOf(c))))
      throw new GloveboxError('ERR_UNAUTHORIZED', "This works only on the guard's own desktop.")
    if (performance.now() - openedAt < OPEN_GAP_MS) throw new GloveboxError('ERR_BUSY', 'A browser is already opening.')
    openedAt = performance.now()
    if (await openSignedIn(inbox, portOf(c), request)) return c.json(null)
    throw new GloveboxError('ERR_NOT_FOUND', 'No browser could be opened where the guard runs.')
  })
}

/** What the page needs beyond the `Operator`. `tokenOnly` keeps a browser from making itself another sign-in. */
export function serveInboxApi(app: Hono, { live, signIns, publicOrigin }: Inbox, tokenOnly: MiddlewareHandler): void {
  const settings = () => live.use(({ home, config }) => ({ home, config }))

  app.post('/api/links', tokenOnly, (c) => {
    const origin = loopbackOrigin(portOf(c))
    const code = signIns.newCode('printed')
    return c.json({
      opened: inboxLink(origin, { code: signIns.newCode('opened') }),
      printed: inboxLink(origin, { code }),
      remote: publicOrigin && inboxLink(publicOrigin, { code }),
    })
  })

  app.post('/api/sign-out', (c) => {
    signIns.signOut(bearerOf(c))
    return c.json(null)
  })

  app.get('/api/receipts', async (c) => {
    const { limit, session } = validate(receiptQuery, c.req.query())
    const { withReceipts } = await import('./receipts.ts')
    return c.json(await withReceipts(await settings(), (log) => log.latest(limit, session)))
  })

  app.get('/api/receipts/verification', async (c) => c.json(await verifyApart(await settings())))

  app.post(
    '/api/scan',
    async (c, next) => {
      const limits = { ...DEFAULT_LIMITS, ...(await settings()).config.limits }
      return atMost(Math.max(limits.documentBytes, limits.textBytes))(c, next)
    },
    async (c) => {
      const { name, type } = c.req.query()
      const document = { bytes: Buffer.from(await c.req.arrayBuffer()), name, type: type || undefined }
      const { scanDocument } = await import('./scan.ts')
      return c.json(await scanDocument(document, (await settings()).config, c.req.raw.signal))
    },
  )
}
