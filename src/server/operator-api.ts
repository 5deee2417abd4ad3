import type { Context, Hono, MiddlewareHandler } from 'hono'
import { secureHeaders } from 'hono/secure-headers'
import * as z from 'zod/mini'
import { GloveboxError } from '../errors.ts'
import type { Operator } from '../guard/api.ts'
import { packageVersion } from '../install.ts'
import { bearerOf, jsonApp, requireKey } from './http.ts'
import type { Inbox } from './inbox/inbox.ts'
import { CONTENT_SECURITY_POLICY, servePage } from './inbox/page.ts'
import { atMost, serveInboxApi, serveSignIn } from './inbox/routes.ts'
import { isSameSite } from './same-site.ts'
import { name, parseJson, validate } from './schemas.ts'

interface Asked {
  id: string
  source: string
  body<T>(schema: z.ZodMiniType<T>): T
}

type Route = [method: 'GET' | 'POST' | 'DELETE', path: string, run: (operator: Operator, asked: Asked) => unknown]

const cap = z.int().check(z.positive())
const answer = z.strictObject({ answer: z.enum(['once', 'task', 'always', 'no']), cap: z.optional(cap) })
const lifting = z.strictObject({
  reason: z.optional(z.string()),
  seen: z.optional(z.strictObject({ taint: z.string(), suspect: z.int() })),
})
const grant = z.strictObject({
  tool: name,
  server: z.optional(name),
  destinations: z.array(z.string()),
  folder: z.optional(z.string()),
  cap,
})

/** The page is seconds behind. With `seen`, a source that was flagged in that time is not lifted unread. */
const lift =
  (method: 'clear' | 'falseAlarm') =>
  async (operator: Operator, { id, body }: Asked) => {
    const { reason, seen } = body(lifting)
    const now = seen && (await operator.session(id))
    if (now?.taint !== seen?.taint || now?.suspect !== seen?.suspect)
      throw new GloveboxError('ERR_USAGE', 'The session has changed since it was shown.')
    return operator[method](id, reason)
  }

/** One route for each method of `Operator`, under `/api`. */
export const OPERATOR_ROUTES: Record<Exclude<keyof Operator, 'tokens' | 'pruneSessions'>, Route> = {
  pending: ['GET', '/approvals', (operator) => operator.pending()],
  waiting: ['GET', '/waiting', (operator) => operator.waiting()],
  answer: [
    'POST',
    '/approvals/:id',
    (operator, { id, body }) => {
      const { answer: given, ...options } = body(answer)
      return operator.answer(id, given, options)
    },
  ],
  sessions: ['GET', '/sessions', (operator) => operator.sessions()],
  session: ['GET', '/sessions/:id', (operator, { id }) => operator.session(id)],
  evidence: ['GET', '/sessions/:id/evidence/:source', (operator, { id, source }) => operator.evidence(id, source)],
  clear: ['POST', '/sessions/:id/clear', lift('clear')],
  falseAlarm: ['POST', '/sessions/:id/false-alarm', lift('falseAlarm')],
  grants: ['GET', '/grants', (operator) => operator.grants()],
  grant: ['POST', '/grants', (operator, { body }) => operator.grant(body(grant))],
  revokeGrant: ['DELETE', '/grants/:id', (operator, { id }) => operator.revokeGrant(id)],
  definitions: ['GET', '/definitions', (operator) => operator.definitions()],
  acceptDefinition: ['POST', '/definitions/:id/accept', (operator, { id }) => operator.acceptDefinition(id)],
}

const MAX_BODY_BYTES = 1024 * 1024

function sameSiteOnly(publicOrigin: string | undefined): MiddlewareHandler {
  return async (c, next) => {
    if (isSameSite(c.req.header(), publicOrigin)) return next()
    return c.json({ error: { code: 'ERR_UNAUTHORIZED', message: 'The Host or Origin is not this server.' } }, 403)
  }
}

const headers = secureHeaders({
  contentSecurityPolicy: CONTENT_SECURITY_POLICY,
  strictTransportSecurity: false,
  xFrameOptions: 'DENY',
})

const noStore: MiddlewareHandler = (c, next) => {
  c.header('Cache-Control', 'no-store')
  return next()
}

async function askedIn(c: Context): Promise<Asked> {
  const { id = '', source = '' } = c.req.param()
  const text = c.req.method === 'POST' ? await c.req.text() : ''
  return { id, source, body: (schema) => validate(schema, parseJson(text || '{}')) }
}

/**
 * The person's side. It takes `token`, or a signed-in browser's key, as a bearer token and never as a cookie: a browser
 * sends a cookie to every port of a host, so any development server that an agent started on loopback would receive it.
 */
export function operatorApi(inbox: Inbox, token: string, stop: () => void): Hono {
  const { live, signIns, publicOrigin } = inbox
  const tokenOnly = requireKey([token], 'Sign in first.')
  const app = jsonApp().use(sameSiteOnly(publicOrigin), headers, noStore)
  servePage(app)
  serveSignIn(app, inbox)
  app.use('/api/*', (c, next) => (signIns.accept(bearerOf(c)) ? next() : tokenOnly(c, next)))
  serveInboxApi(app, inbox, tokenOnly)
  for (const [method, path, run] of Object.values(OPERATOR_ROUTES)) {
    app.on(method, `/api${path}`, atMost(MAX_BODY_BYTES), async (c) => {
      const asked = await askedIn(c)
      return c.json((await live.use(({ guard }) => run(guard.operator, asked))) ?? null)
    })
  }
  app.get('/api/server', (c) => c.json({ version: packageVersion(), pid: process.pid }))
  app.post('/api/stop', tokenOnly, (c) => {
    setImmediate(stop)
    return c.json(null)
  })
  return app
}
