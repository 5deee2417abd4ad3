import { createHash, timingSafeEqual } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'
import { getRequestListener } from '@hono/node-server'
import { type Context, Hono, type MiddlewareHandler } from 'hono'
import type { ContentfulStatusCode } from 'hono/utils/http-status'
import { type ErrorCode, GloveboxError, messageOf } from '../errors.ts'
import { codeOf } from '../files.ts'
import { HANG_UP_MS, type Listener } from './listener.ts'
import { toWire } from './protocol.ts'

const STATUS: Partial<Record<ErrorCode, ContentfulStatusCode>> = {
  ERR_USAGE: 400,
  ERR_UNAUTHORIZED: 401,
  ERR_NOT_FOUND: 404,
  ERR_INPUT_TOO_LARGE: 413,
  ERR_BUSY: 503,
  ERR_CONFIG: 503,
  ERR_STORE: 503,
  ERR_GUARD_UNREACHABLE: 503,
}

/** An app whose every failure is `{ error: { code, message, hint } }` with a fitting status. */
export const jsonApp = (): Hono =>
  new Hono()
    .notFound((c) => c.json({ error: { code: 'ERR_NOT_FOUND', message: 'There is no such route.' } }, 404))
    .onError((cause, c) => {
      const error = toWire(cause)
      return c.json({ error }, STATUS[error.code] ?? 500)
    })

const digest = (text: string): Buffer => createHash('sha256').update(text).digest()

export const bearerOf = (c: Context): string => /^Bearer +(\S+)$/i.exec(c.req.header('authorization') ?? '')?.[1] ?? ''

/** Lets through only requests that carry one of `keys` as a bearer token. */
export function requireKey(keys: readonly string[], message: string): MiddlewareHandler {
  const accepted = keys.map(digest)
  return (c, next) => {
    const offered = digest(bearerOf(c))
    if (accepted.some((key) => timingSafeEqual(key, offered))) return next()
    c.header('WWW-Authenticate', 'Bearer')
    throw new GloveboxError('ERR_UNAUTHORIZED', message)
  }
}

export interface Address {
  host: string
  port: number
  /** A certificate chain and its private key, in PEM. */
  tls?: { cert: Buffer; key: Buffer } | undefined
}

/** Longer than a load balancer's usual minute, so that it never reuses a connection that is being closed. */
const KEEP_ALIVE_MS = 75_000

export async function listenOnPort(app: Hono, { host, port, tls }: Address): Promise<Listener & { port: number }> {
  let open = 0
  let used = false
  const respond = getRequestListener(app.fetch)
  const onRequest: RequestListener = (request, response) => {
    open++
    used = true
    response.once('close', () => {
      open--
      if (!server.listening) server.closeIdleConnections()
    })
    void respond(request, response)
  }
  const server = tls ? (await import('node:https')).createServer(tls, onRequest) : createServer(onRequest)
  server.keepAliveTimeout = KEEP_ALIVE_MS
  await once(server.listen(port, host), 'listening').catch((cause: unknown) => {
    throw new GloveboxError('ERR_CONFIG', `The guard cannot listen on port ${port}.`, {
      cause,
      hint: `${messageOf(cause)}. Choose another ${/^(?:EADDRINUSE|EACCES)$/.test(codeOf(cause) ?? '') ? 'port' : 'address'}.`,
    })
  })
  const closed = new Promise<void>((resolve) => server.once('close', resolve))
  return {
    port: (server.address() as AddressInfo).port,
    busy() {
      const since = used
      used = false
      return since || open > 0
    },
    stop: () => void server.close(),
    close() {
      setTimeout(() => server.closeAllConnections(), HANG_UP_MS).unref()
      return closed
    },
  }
}
