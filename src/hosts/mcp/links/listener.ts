import { randomUUID, timingSafeEqual } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo, Socket } from 'node:net'
import { join } from 'node:path'
import { GloveboxError, messageOf } from '../../../errors.ts'
import { resolveHome } from '../../../home.ts'
import { isOwnUser } from '../../../server/inbox/own-user.ts'
import { isSameSite } from '../../../server/same-site.ts'
import { makePrivateHome } from '../../../store/private-home.ts'
import { loadSecret } from '../../../store/secret.ts'
import { log } from '../log.ts'
import { parseJson } from '../wire/json.ts'
import { failure, INVALID_REQUEST, isRequest, type Message, PARSE_ERROR, toMessage } from '../wire/message.ts'
import type { Connect } from '../wire/peer.ts'
import { isStateless, lackOfCapabilities, SESSION_VERSIONS } from '../wire/protocol.ts'
import { mismatchIn, SESSION_HEADER, VERSION_HEADER } from './headers.ts'
import { HttpClient, sendJson } from './http-client.ts'
import { mediaTypeOf, readBody } from './http-io.ts'

const PATH = '/mcp'
/** Each session runs a server, and many clients never end theirs. Past this, the longest unused one is ended. */
const MAX_SESSIONS = 16
const STATELESS = Symbol('stateless')

/**
 * A client answers the questions about its own calls, so it must be this user's. Linux tells whose a connection is.
 * Elsewhere the path holds a secret, which lasts, since the address goes into a client's config.
 */
function ownPath(): string {
  if (process.platform === 'linux') return PATH
  const home = resolveHome()
  makePrivateHome(home)
  return `${PATH}/${loadSecret(join(home, 'mcp.key')).toString('base64url')}`
}

function isAt({ url = '' }: IncomingMessage, path: string): boolean {
  const [given, wanted] = [Buffer.from(url.split('?')[0] ?? ''), Buffer.from(path)]
  return given.length === wanted.length && timingSafeEqual(given, wanted)
}

const refuse = (response: ServerResponse, status: number, why: string, code = INVALID_REQUEST): void =>
  sendJson(response, status, { id: null, ...failure(code, why) })

export interface Listener {
  url: string
  close(): Promise<void>
}

/** Serves Streamable HTTP on loopback. `serve` runs once for each session, and once for all stateless requests. */
export async function listen(port: number, serve: (client: Connect) => Promise<void>): Promise<Listener> {
  const path = ownPath()
  const ownSockets = new WeakSet<Socket>()
  /** Least recently used first. */
  const clients = new Map<unknown, HttpClient>()
  const running = new Set<Promise<unknown>>()

  function start(key: string | typeof STATELESS): HttpClient {
    const client = new HttpClient(key === STATELESS)
    clients.set(key, client)
    const run = serve(client.connect)
      .catch(log)
      .finally(() => {
        running.delete(run)
        if (clients.get(key) === client) clients.delete(key)
      })
    running.add(run)
    return client
  }

  function end(key: unknown): void {
    clients.get(key)?.close()
    clients.delete(key)
  }

  function newSession(response: ServerResponse): HttpClient | undefined {
    if (clients.size >= MAX_SESSIONS) end([...clients].find(([, client]) => client.idle)?.[0])
    if (clients.size >= MAX_SESSIONS) return void refuse(response, 503, `${MAX_SESSIONS} sessions are in use.`)
    const id = randomUUID()
    response.setHeader(SESSION_HEADER, id)
    return start(id)
  }

  function sessionOf({ headers }: IncomingMessage, response: ServerResponse): HttpClient | undefined {
    const { [SESSION_HEADER]: id, [VERSION_HEADER]: version } = headers
    if (version !== undefined && !SESSION_VERSIONS.includes(String(version))) {
      return void refuse(response, 400, 'A request without a version in _meta cannot have this MCP-Protocol-Version.')
    }
    if (id === undefined) return void refuse(response, 400, 'The Mcp-Session-Id header is missing.')
    const client = clients.get(id)
    if (!client) return void refuse(response, 404, 'This session has ended.')
    clients.delete(id)
    clients.set(id, client)
    return client
  }

  function clientFor(http: IncomingMessage, response: ServerResponse, messages: Message[]): HttpClient | undefined {
    const [only] = messages.length === 1 ? messages : []
    if (!only || !('method' in only)) return sessionOf(http, response)
    if (!isStateless(only)) return only.method === 'initialize' ? newSession(response) : sessionOf(http, response)
    if (isRequest(only)) {
      const fault = lackOfCapabilities(only) ?? mismatchIn(http.headers, only, clients.get(STATELESS)?.schemaFor(only))
      if (fault) return void sendJson(response, 400, { id: only.id, ...fault })
    }
    return clients.get(STATELESS) ?? start(STATELESS)
  }

  async function post(http: IncomingMessage, response: ServerResponse): Promise<void> {
    if (mediaTypeOf(http) !== 'application/json') return refuse(response, 415, 'The body must be application/json.')
    const values = [parseJson(await readBody(http))].flat()
    const messages = values.flatMap((value) => toMessage(value) ?? [])
    if (messages.length < Math.max(values.length, 1)) return refuse(response, 400, 'This is not a JSON-RPC message.')
    if (clientFor(http, response, messages)?.post(messages, response) === false) {
      refuse(response, 409, 'A request with this id is still open.')
    }
  }

  async function handle(http: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!isSameSite(http.headers)) return refuse(response, 403, 'Only programs on this machine may connect.')
    if (!ownSockets.has(http.socket) && !(await isOwnUser(http.socket))) {
      return refuse(response, 403, 'Only the user who started Glovebox may connect.')
    }
    ownSockets.add(http.socket)
    if (!isAt(http, path)) return refuse(response, 404, 'The endpoint is the address that `glovebox mcp` printed.')
    if (http.method === 'POST') return post(http, response)
    if (!http.headers[SESSION_HEADER] || (http.method !== 'GET' && http.method !== 'DELETE')) {
      return refuse(response.setHeader('allow', 'POST'), 405, 'Use POST.')
    }
    const client = sessionOf(http, response)
    if (!client || http.method === 'GET') return client?.listen(response)
    end(http.headers[SESSION_HEADER])
    response.end()
  }

  const server = createServer((http, response) => {
    handle(http, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy()
      else if (error instanceof GloveboxError) refuse(response.setHeader('connection', 'close'), 413, error.message)
      else refuse(response, 400, 'The body is not JSON.', PARSE_ERROR)
    })
  })
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((cause: unknown) => {
    throw new GloveboxError('ERR_USAGE', `Cannot listen on port ${port}: ${messageOf(cause)}.`, {
      cause,
      hint: 'Give --listen another port, or 0 for any free one.',
    })
  })

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`,
    async close() {
      for (const key of clients.keys()) end(key)
      server.close().closeAllConnections()
      await Promise.all(running)
    },
  }
}
