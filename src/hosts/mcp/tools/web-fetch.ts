import { LRUCache } from 'lru-cache'
import * as z from 'zod/mini'
import { GloveboxError } from '../../../errors.ts'
import { type Download, download } from '../../../fetch/download.ts'
import { PAGE_CHARS, pagesOf } from '../../../fetch/pages.ts'
import { linkedSheets } from '../../../fetch/style-sheets.ts'
import { scan } from '../../../scan/scan.ts'
import { ANY_HOST, hostOf, isAmong } from '../../../tokens/constraint.ts'
import type { OwnTool, ToolContext } from './own-tool.ts'

const input = z.strictObject({
  url: z.string().check(z.describe('An http or https URL.')),
  page: z.optional(z.int().check(z.minimum(1), z.describe('Which page of a long result to give. Default: 1.'))),
})

const DESCRIPTION = `Fetches a web page, text file or PDF, and gives its text as a person would see it, with hidden text \
set apart. Results come in pages of about ${PAGE_CHARS} characters.`

interface Fetched extends Download {
  styleSheets: Record<string, string>
}

async function get(url: string, { config, permit, signal, decide }: ToolContext): Promise<Fetched> {
  const options = { ...config.fetch, limits: config.limits, signal }
  const body = await download(url, { ...options, beforeNewOrigin: (next) => decide({ url: next }) })
  const mayReach = permit && ((sheet: string) => isAmong(hostOf(sheet) ?? ANY_HOST, permit.hosts))
  return { ...body, styleSheets: await linkedSheets(body, { ...options, mayReach }) }
}

async function admitted({ bytes, type, url: source, styleSheets }: Fetched, { admit }: ToolContext) {
  // As bytes, because only the reader can tell a page's character set.
  const read = await admit([{ value: bytes.toString('base64'), base64: true, type, source, styleSheets }])
  if (read.external) return read
  // The config calls this tool trusted, so the guard found the bytes clean and gave them back unread.
  const loadStyleSheet = async (url: string) => styleSheets[url]
  const { envelope } = await scan(bytes, { type, source, loadStyleSheet, detector: 'none' })
  return { trust: read.trust, text: envelope }
}

export function webFetch(): OwnTool<z.output<typeof input>> {
  // Later pages must come from the same body as the first. They are admitted again, since the session may differ.
  const paged = new LRUCache<string, Fetched>({ max: 4, ttl: 15 * 60_000 })

  return {
    name: 'web_fetch',
    description: DESCRIPTION,
    annotations: { title: 'Fetch a URL', readOnlyHint: true, openWorldHint: true },
    input,
    async run({ url, page = 1 }, context) {
      const fetched = (page > 1 && paged.get(url)) || (await get(url, context))
      const { trust, text } = await admitted(fetched, context)
      const pages = pagesOf(text)
      paged.set(url, pages.length > 1 ? fetched : undefined)
      if (page > pages.length) throw new GloveboxError('ERR_USAGE', `The last page of this result is ${pages.length}.`)
      const header = [
        `Verdict: ${trust}.`,
        pages.length > 1 && `Page ${page} of ${pages.length}.`,
        page < pages.length && `The next is page ${page + 1}.`,
        fetched.truncated && 'The response was truncated at the size limit.',
      ]
      return `${header.filter(Boolean).join(' ')}\n${pages[page - 1]}`
    },
  }
}
