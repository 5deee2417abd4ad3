import { lookup } from 'node:dns/promises'
import { isIP } from 'node:net'
import { hostMatches, isPublicHost } from '../effects/hosts.ts'
import { GloveboxError } from '../errors.ts'
import { inRange, specialRange } from './address.ts'
import type { FetchConfig } from './config.ts'
import { bareHost, parseOpening } from './opening.ts'

/** Gives every IP address of a name. */
export type Resolver = (hostname: string) => Promise<string[]>

export interface RouteOptions extends FetchConfig {
  /** Default: the system's. */
  resolve?: Resolver | undefined
}

/** How to reach a URL that has passed every check. It is `internal` if that took an entry of `allowPrivate`. */
export type Route = ({ addresses: string[] } | { proxy: string }) & { internal: boolean }

const VPN_RANGE = '198.18.0.0/15'

const systemResolver: Resolver = async (hostname) =>
  (await lookup(hostname, { all: true })).map(({ address }) => address)

// A redirect chooses the URL, and a model reads the message. So only the hint, which is for people, quotes it.
export const refusal = (message: string, hint: string) => new GloveboxError('ERR_FETCH_REFUSED', message, { hint })

const portOf = (url: URL): number => Number(url.port || (url.protocol === 'https:' ? 443 : 80))

/** Whether `allowPrivate` opens this URL's host, or the address that it leads to. */
function isOpened(url: URL, address: string | undefined, { allowPrivate = [] }: FetchConfig): boolean {
  return allowPrivate.map(parseOpening).some((opening) => {
    if (!opening) return false
    if ('cidr' in opening) return address !== undefined && inRange(address, opening.cidr)
    return [bareHost(url), address].includes(opening.host) && (opening.port ?? portOf(url)) === portOf(url)
  })
}

function checkAddress(url: URL, address: string, config: FetchConfig): void {
  const range = specialRange(address)
  if (!range || isOpened(url, address, config)) return
  const advice =
    range.cidr === VPN_RANGE
      ? `Some VPNs answer every name from ${VPN_RANGE}. If yours does, add "${VPN_RANGE}" to fetch.allowPrivate.`
      : `If you mean to reach it, add "${url.hostname}:${portOf(url)}" to fetch.allowPrivate.`
  throw refusal(`The address is not a public one (${range.kind}).`, `${url.hostname} leads to ${address}. ${advice}`)
}

/** Everything that can be checked without sending anything. A look-up already tells a name's owner something. */
export function checkUrl(url: URL, config: FetchConfig): void {
  if (url.protocol !== 'http:' && url.protocol !== 'https:') {
    throw refusal('Only http and https URLs are fetched.', `The scheme is ${url.protocol}`)
  }
  if (hostMatches(url.hostname, config.deny ?? [])) {
    throw refusal('The host is on the deny list.', `${url.hostname} matches an entry of fetch.deny.`)
  }
  if (isIP(bareHost(url))) checkAddress(url, bareHost(url), config)
}

/** Checks a URL and every address of its host. One private address among public ones refuses it. */
export async function route(url: URL, options: RouteOptions): Promise<Route> {
  checkUrl(url, options)
  const { proxy, resolve = systemResolver } = options
  const host = bareHost(url)
  let cause: unknown
  const addresses = isIP(host)
    ? [host]
    : await resolve(url.hostname).catch((error: unknown) => {
        cause = error
        return []
      })
  for (const address of addresses) checkAddress(url, address, options)
  const internal = addresses.some(specialRange)
  if (addresses.length > 0) return proxy && !internal ? { proxy, internal } : { addresses, internal }
  if (!proxy) {
    const hint = `${url.hostname} has no address here. If this network reaches the web by a proxy, set fetch.proxy.`
    throw new GloveboxError('ERR_FETCH_FAILED', 'The host name did not resolve.', { cause, hint })
  }
  // Only the proxy knows where the name leads, and it sits inside the network too.
  if (isPublicHost(host) || isOpened(url, undefined, options)) return { proxy, internal: !isPublicHost(host) }
  throw refusal('The host name is an internal one.', `If you mean to reach ${host}, add it to fetch.allowPrivate.`)
}
