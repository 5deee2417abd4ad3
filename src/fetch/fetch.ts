import type { Report, ScanOptions } from '../scan/report.ts'
import { scan } from '../scan/scan.ts'
import { type DownloadOptions, download } from './download.ts'
import { sheetLoader } from './style-sheets.ts'

export interface FetchOptions extends DownloadOptions, Pick<ScanOptions, 'detector'> {}

export interface FetchReport extends Report {
  /** Where the content came from, after redirects. */
  url: string
  /** The body went on past the size cap. The report covers what came before it. */
  truncated: boolean
}

/**
 * Fetches a public http or https URL and scans it, with its linked style sheets applied.
 *
 * @example
 * const { trust, envelope } = await safeFetch('https://example.com/', { deny: ['ads.example.com'] })
 */
export async function safeFetch(url: string | URL, options: FetchOptions = {}): Promise<FetchReport> {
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
