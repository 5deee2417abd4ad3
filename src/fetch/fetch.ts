import { GloveboxError } from '../errors.ts'
import { someLimits } from '../limits.ts'
import { aDetector, anAddress } from '../scan/options.ts'
import type { Report, ScanOptions } from '../scan/report.ts'
import { scan } from '../scan/scan.ts'
import { aFunction, kind, objectWith } from '../usage.ts'
import { type DownloadOptions, download } from './download.ts'
import { sheetLoader } from './style-sheets.ts'

export interface FetchOptions extends DownloadOptions, Pick<ScanOptions, 'detector'> {}

export interface FetchReport extends Report {
  /** Where the content came from, after redirects. */
  url: string
  /** The body went on past the size cap. The report covers what came before it. */
  truncated: boolean
}

const fetchOptions = objectWith({
  detector: aDetector,
  limits: someLimits,
  signal: kind('an AbortSignal', (value) => value instanceof AbortSignal),
  beforeNewOrigin: aFunction,
})

/** A mistyped rule would match nothing, so the rules are held to the config's schema. */
async function checkRules({ allow, deny, allowPrivate, proxy }: FetchOptions): Promise<void> {
  if (!(allow ?? deny ?? allowPrivate ?? proxy)) return
  const { error } = (await import('./config.ts')).fetchSchema.safeParse({ allow, deny, allowPrivate, proxy })
  const faults = error?.issues.map(({ path, message }) => `${path.join('.')}: ${message}`)
  if (faults) throw new GloveboxError('ERR_CONFIG', `The options are not valid. ${faults.join('; ')}.`)
}

/**
 * Fetches a public http or https URL and scans it, with its linked style sheets applied.
 *
 * @example
 * const { trust, envelope } = await safeFetch('https://example.com/', { deny: ['ads.example.com'] })
 */
export async function safeFetch(url: string | URL, options: FetchOptions = {}): Promise<FetchReport> {
  anAddress(url, 'url')
  fetchOptions(options, 'options')
  await checkRules(options)
  const page = await download(String(url), options)
  const report = await scan(page.bytes, {
    type: page.type,
    source: page.url,
    origin: page.isPublic ? 'web' : 'internal',
    detector: options.detector,
    limits: options.limits,
    loadStyleSheet: sheetLoader(page, options),
  })
  options.signal?.throwIfAborted()
  return { ...report, url: page.url, truncated: page.truncated }
}
