import { domainToASCII } from 'node:url'

const canonicalHost = (host: string): string => (domainToASCII(host) || host.toLowerCase()).replace(/(?<!\.)\.+$/, '')

/** Whether `host` is one of `domains` or lies under one. Case and a trailing dot are ignored. */
export function hostMatches(host: string, domains: readonly string[]): boolean {
  if (domains.length === 0) return false
  const name = canonicalHost(host)
  return domains.some((entry) => {
    const domain = canonicalHost(entry.replace(/^\*?\./, ''))
    return name === domain || name.endsWith(`.${domain}`)
  })
}

/** An http or https URL. Tools take `example.com/page` as well, so a missing scheme is supplied. */
export function webUrl(text: string): URL | undefined {
  const hasScheme = /^\s*[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i.test(text)
  const url = URL.parse(hasScheme ? text : `https://${text}`)
  return url?.protocol === 'https:' || url?.protocol === 'http:' ? url : undefined
}

/** Clients disagree about backslashes and spaces, so the host that we parse may not be the one that is dialled. */
export const isAmbiguous = (address: string): boolean => /[\\\s]/.test(address.trim())

const INTERNAL_NAME = /^[^.]*$|^[\d.]+$|^\[|\.(?:localhost|local|localdomain|internal|intranet|lan|home|corp|arpa)$/

/** Judged by name alone. An address literal counts as internal, since public sites have names. */
export const isPublicHost = (host: string): boolean => !INTERNAL_NAME.test(canonicalHost(host))

/** Where GitHub serves the bare file that a `blob` page shows. */
export function rawGitHubUrl(url: string): string | undefined {
  const page = webUrl(url)
  const file = page?.hostname === 'github.com' && /^(\/[^/]+\/[^/]+)\/(?:blob|raw)(\/.+)$/.exec(page.pathname)
  return file ? `https://raw.githubusercontent.com${file[1]}${file[2]}` : undefined
}
