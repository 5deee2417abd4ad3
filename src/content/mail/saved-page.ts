import { checkSize } from '../format.ts'
import type { ReadContext, Reading } from '../reading.ts'
import type { Part } from './mime.ts'

/** In characters. Each use of a sheet counts, and for this much at least, since pages and imports can repeat them. */
const LEAST_SHEET = 1000

/** Pages that were saved with their sheets (MHTML, RFC 2557), under one allowance for those. */
export class SavedPages {
  readonly #context: ReadContext
  #room: number

  constructor(context: ReadContext) {
    this.#context = context
    this.#room = 2 * context.limits.textBytes
  }

  /** Reads the page and its frames. Its pictures, fonts and sheets are not content. */
  async read(parts: Part[]): Promise<Reading[]> {
    const sheets = new Map(parts.filter(({ type }) => type === 'text/css').map((it) => [it.location, `${it.content}`]))
    const savedStyleSheet = (url: string): string | undefined => {
      const css = sheets.get(url) ?? ''
      this.#room -= Math.max(css.length, LEAST_SHEET)
      return this.#room < 0 ? undefined : css
    }
    const readings: Reading[] = []
    for (const { type, content, location } of parts) {
      if (type !== 'text/html') continue
      checkSize(Buffer.byteLength(content), 'html', this.#context.limits)
      // Chromium has its own spelling for the shadow trees that it saves.
      const page = `${content}`.replaceAll('<template shadowmode=', '<template shadowrootmode=')
      const { readHtml } = await import('../html/read.ts')
      readings.push(await readHtml(page, { ...this.#context, source: location, savedStyleSheet }))
    }
    return readings
  }
}
