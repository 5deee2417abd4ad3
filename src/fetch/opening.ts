import { isIP } from 'node:net'

/** One entry of `allowPrivate`: a range, or a host on one port or on all. */
export type Opening = { cidr: string } | { host: string; port: number | undefined }

/** A URL's host as an address or a name: no brackets, no trailing dot. */
export const bareHost = (url: URL): string => url.hostname.replace(/^\[|\]$|\.$/g, '')

export function parseOpening(entry: string): Opening | undefined {
  const [, network = '', bits] = /^(.+)\/(\d{1,3})$/.exec(entry) ?? []
  if (bits) return Number(bits) <= ({ 4: 32, 6: 128 }[isIP(network)] ?? -1) ? { cidr: entry } : undefined
  const authority = isIP(entry) === 6 ? `[${entry}]` : entry
  const url = /^[^\s/\\@?#*]+$/.test(authority) && URL.parse(`http://${authority}`)
  const port = /:(\d+)$/.exec(authority)?.[1]
  return url ? { host: bareHost(url), port: port === undefined ? undefined : Number(port) } : undefined
}
