import { isIP, type LookupFunction } from 'node:net'
import { addAbortSignal } from 'node:stream'
import type { Dispatcher } from 'undici'
import { GloveboxError, messageOf } from '../errors.ts'
import { packageVersion } from '../install.ts'
import { ACCEPT_ENCODING, type Body, type Caps, decompressed, readBody } from './body.ts'
import { type Route, type RouteOptions, route } from './route.ts'

const REDIRECTS = [301, 302, 303, 307, 308]

/** Node drops a connection attempt to try the next address, by default after 250 ms: too soon for a distant site. */
const ATTEMPT_MS = 1_500

/** Chromium's limit. Node's 16 KB is less than the cookies and security policy of some large sites. */
const maxHeaderSize = 256 * 1024

/** What went wrong on the way, by the error's code. */
const CAUSES: [code: RegExp, message: string][] = [
  [/^ECONNREFUSED$/, 'The connection was refused: nothing listens at that address and port.'],
  [/^E(HOST|NET)UNREACH$|^EADDRNOTAVAIL$/, 'There is no route to the host.'],
  [/^(ECONNRESET|EPIPE|UND_ERR_SOCKET|UND_ERR_RES_CONTENT_LENGTH_MISMATCH)$/, 'The connection was closed midway.'],
  [/TIMEOUT$|^ETIMEDOUT$/, 'The connection timed out.'],
  [/^(ENOTFOUND|EAI_AGAIN)$/, "The proxy's name did not resolve."],
  [/^UND_ERR_ABORTED$/, 'The proxy refused to connect to the host.'],
  [/CERT|^UNABLE_TO_/, "The site's TLS certificate is not valid."],
  [/^(ERR_SSL|ERR_TLS|EPROTO$|UND_ERR_PRX_TLS)/, 'The TLS handshake failed.'],
  [/^Z_BUF_ERROR$/, 'The compressed response is cut short.'],
  [/^Z_|^ERR_+ERROR_|BROTLI/, 'The compressed response is damaged.'],
  [/^(HPE_|UND_ERR_HEADERS_OVERFLOW)/, 'The response is not valid HTTP.'],
]

export type Hop = { body: Body; internal: boolean } | { location: string } | { status: number }

export interface HopOptions extends RouteOptions {
  caps: Caps
  headers: Record<string, string>
  signal: AbortSignal
}

/** Dials the addresses that were checked. A second look-up would let the name's owner swap in a private one. */
function pinned(addresses: string[]): LookupFunction {
  const all = addresses.map((address) => ({ address, family: isIP(address) }))
  // Node counts on a later answer. Given one at once, TLS to an address with no route would end the process.
  return (_hostname, options, done) =>
    setImmediate(() => (options.all ? done(null, all) : done(null, all[0]?.address ?? '', all[0]?.family)))
}

async function dispatcherFor(way: Route): Promise<Dispatcher> {
  const { Agent, ProxyAgent } = await import('undici')
  // Company proxies tunnel to port 443 only, and take plain HTTP as an ordinary request.
  if ('proxy' in way) return new ProxyAgent({ uri: way.proxy, proxyTunnel: false, maxHeaderSize })
  return new Agent({
    connect: { lookup: pinned(way.addresses) },
    maxHeaderSize,
    autoSelectFamily: true,
    autoSelectFamilyAttemptTimeout: ATTEMPT_MS,
  })
}

/** Neither a look-up nor a connection attempt can be interrupted, but nobody need wait for them. */
function until<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason)
    signal.addEventListener('abort', abort)
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort))
  })
}

function explained(cause: unknown): GloveboxError {
  if (cause instanceof GloveboxError) return cause
  const { code = '', name } = cause as NodeJS.ErrnoException
  const known = CAUSES.find(([pattern]) => pattern.test(name === 'HTTPParserError' ? 'HPE_' : code))
  return new GloveboxError('ERR_FETCH_FAILED', known?.[1] ?? 'The request failed.', { cause, hint: messageOf(cause) })
}

/** One checked GET, on a connection of its own. It sends no cookies and follows no redirect. */
export async function hop(url: URL, options: HopOptions): Promise<Hop> {
  const { signal, caps } = options
  signal.throwIfAborted()
  const way = await until(signal, route(url, options))
  const dispatcher = await dispatcherFor(way)
  try {
    const headers = {
      'user-agent': `Glovebox/${packageVersion()}`,
      'accept-encoding': ACCEPT_ENCODING,
      ...options.headers,
    }
    const request = { method: 'GET', origin: url.origin, path: url.pathname + url.search, headers, signal }
    const response = await until(signal, dispatcher.request(request))
    const raw = response.body.on('error', () => {})
    const header = (name: string) => [response.headers[name] ?? []].flat()
    const [location] = header('location')
    if (REDIRECTS.includes(response.statusCode) && location) return { location }
    if (response.statusCode >= 300) return { status: response.statusCode }
    const isEmpty = response.statusCode === 204 || header('content-length')[0] === '0'
    const stream = isEmpty ? raw : addAbortSignal(signal, decompressed(raw, header('content-encoding').join()))
    return { body: await readBody(stream, header('content-type').at(-1), caps), internal: way.internal }
  } catch (error) {
    signal.throwIfAborted()
    throw explained(error)
  } finally {
    dispatcher.destroy().catch(() => {})
  }
}
