import { STATUS_CODES } from 'node:http'
import { unescape as percentDecode } from 'node:querystring'
import { GloveboxError } from '../errors.ts'
import { type Limits, limitsWith } from '../limits.ts'
import type { Body } from './body.ts'
import { forbiddenNote } from './forbidden.ts'
import { hop } from './hop.ts'
import { checkUrl, type RouteOptions, refusal } from './route.ts'

const MAX_REDIRECTS = 10
const ACCEPT = 'text/html, text/markdown, text/plain, application/json, application/pdf;q=0.9, */*;q=0.5'

export interface DownloadOptions extends RouteOptions {
  limits?: Partial<Limits> | undefined
  signal?: AbortSignal | undefined
  /** Called before a redirect to another origin is followed. Throw to refuse it. The deadline waits for it. */
  beforeNewOrigin?: ((url: string) => Promise<void> | void) | undefined
}

export interface Download extends Body {
  /** Where the body came from, after redirects. */
  url: string
  /** Anyone could have fetched it: it took no credentials and no private address. */
  isPublic: boolean
  /** What is left of the deadline. */
  msLeft: number
}

function parseUrl(text: string): URL {
  const url = URL.parse(text)
  if (url) return url
  throw refusal('The URL is not valid.', 'Give a whole URL, such as https://example.com/page.')
}

const basicAuth = ({ username, password }: URL): string =>
  `Basic ${Buffer.from(`${percentDecode(username)}:${percentDecode(password)}`).toString('base64')}`

const withoutCredentials = (url: URL): URL => Object.assign(new URL(url), { username: '', password: '' })

/** The body of an error page is never read: it is the site's text, and would need a scan of its own. */
function statusFailure(status: number, requested: URL): GloveboxError {
  const plain = `The site answered HTTP ${status} (${STATUS_CODES[status] ?? 'an unknown status'}).`
  return new GloveboxError('ERR_FETCH_FAILED', status === 403 ? forbiddenNote(requested.href) : plain)
}

function redirectTarget(location: string, from: URL): URL {
  // Header values arrive as Latin-1, and browsers read this one as UTF-8.
  const target = URL.parse(Buffer.from(location, 'latin1').toString(), from.href)
  if (target) return withoutCredentials(target)
  throw refusal('The site redirects to something that is not a URL.', `Its Location is ${location}.`)
}

function afterRedirect(error: unknown): never {
  if (!(error instanceof GloveboxError) || error.code !== 'ERR_FETCH_REFUSED') throw error
  throw refusal(`A redirect was refused. ${error.message}`, error.hint ?? '')
}

/** Gets a URL's body, checking every hop. Throws ERR_FETCH_REFUSED before connecting to what it may not reach. */
export async function download(address: string, options: DownloadOptions = {}, accept = ACCEPT): Promise<Download> {
  const limits = limitsWith(options.limits)
  const given = parseUrl(address)
  const requested = withoutCredentials(given)
  let credentials = given.username || given.password ? { authorization: basicAuth(given) } : undefined
  let msLeft = limits.fetchMs

  async function timedHop(url: URL) {
    const started = performance.now()
    const deadline = AbortSignal.timeout(Math.max(0, Math.ceil(msLeft)))
    const signal = options.signal ? AbortSignal.any([options.signal, deadline]) : deadline
    try {
      return await hop(url, { ...options, caps: limits, headers: { accept, ...credentials }, signal })
    } catch (error) {
      if (!deadline.aborted) throw error
      const message = `The fetch timed out after ${limits.fetchMs / 1000} seconds.`
      throw new GloveboxError('ERR_FETCH_FAILED', message, { hint: 'The deadline is limits.fetchMs.' })
    } finally {
      msLeft -= performance.now() - started
    }
  }

  async function follow(from: URL, to: URL) {
    checkUrl(to, options)
    if (to.origin !== from.origin) {
      credentials = undefined
      await options.beforeNewOrigin?.(to.href)
    }
    return timedHop(to)
  }

  let url = requested
  let outcome = await timedHop(url)
  for (let redirects = 0; 'location' in outcome; redirects++) {
    if (redirects === MAX_REDIRECTS) throw refusal(`The site redirects more than ${MAX_REDIRECTS} times.`, url.href)
    const target = redirectTarget(outcome.location, url)
    outcome = await follow(url, target).catch(afterRedirect)
    url = target
  }
  if ('status' in outcome) throw statusFailure(outcome.status, requested)
  return { ...outcome.body, url: url.href, isPublic: !outcome.internal && !credentials, msLeft }
}
