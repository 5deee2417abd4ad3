import { decodeText } from '../content/decode.ts'
import { parseType } from '../content/format.ts'
import { read } from '../content/readers.ts'
import { limitsWith } from '../limits.ts'
import { type Download, type DownloadOptions, download } from './download.ts'
import { refusal } from './route.ts'

/** What one page's linked style sheets may cost, all together. */
export const SHEET_BUDGET = { count: 32, bytes: 2_000_000, ms: 5_000 }

export type SheetLoader = (url: string) => Promise<string | undefined>

export interface SheetOptions extends DownloadOptions {
  /** Keeps the sheets, and their redirects, to a token's hosts. */
  mayReach?: ((url: string) => boolean) | undefined
}

/**
 * Loads a page's sheets under the page's own rules and deadline. They need no decision of their own: the page chose
 * their URLs, so they carry nothing that the model knows.
 *
 * A sheet that fails to arrive is empty, as in a browser: honest pages have dead links. One that is past the budget is
 * left out and degrades the report, or a page could hide text by naming its real sheet last.
 */
export function sheetLoader(page: Download, options: SheetOptions): SheetLoader {
  const loads = new Map<string, Promise<string | undefined>>()
  // A GET can do things on a private host, and nobody is asked about a sheet.
  const allowPrivate = page.isPublic ? [] : options.allowPrivate
  let deadline: number | undefined
  let bytesLeft = SHEET_BUDGET.bytes

  function check(url: string): void {
    if (options.mayReach?.(url) === false) throw refusal('The token does not permit that host.', url)
  }

  async function load(url: string): Promise<string | undefined> {
    check(url)
    deadline ??= performance.now() + Math.min(SHEET_BUDGET.ms, page.msLeft)
    const limits = { fetchTextBytes: bytesLeft, fetchPdfBytes: 0, fetchMs: deadline - performance.now() }
    const sheet = await download(
      url,
      { ...options, allowPrivate, limits, beforeNewOrigin: check },
      'text/css, */*;q=0.1',
    )
    // Half a sheet could hide what its other half shows again.
    if (sheet.truncated || sheet.bytes.length > bytesLeft) return undefined
    bytesLeft -= sheet.bytes.length
    return decodeText(sheet.bytes, parseType(sheet.type).charset)
  }

  return async (url) => {
    if (!loads.has(url) && loads.size < SHEET_BUDGET.count) {
      loads.set(
        url,
        load(url).catch(() => ''),
      )
    }
    return loads.get(url)
  }
}

/** The sheets that reading `page` asks for, by URL: for a guard in another process, which fetches nothing itself. */
export async function linkedSheets(page: Download, options: SheetOptions): Promise<Record<string, string>> {
  const { format, charset } = parseType(page.type)
  if (format !== 'html' && format !== 'xhtml') return {}
  const load = sheetLoader(page, options)
  const sheets: Record<string, string> = {}
  await read(page.bytes, format, {
    limits: limitsWith(options.limits),
    source: page.url,
    charset,
    readPart: async () => undefined,
    async loadStyleSheet(url) {
      const text = await load(url)
      if (text !== undefined) sheets[url] = text
      return text
    },
  })
  return sheets
}
