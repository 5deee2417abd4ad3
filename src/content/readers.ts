import { GloveboxError } from '../errors.ts'
import { plainReading } from './absorb.ts'
import { decodeText } from './decode.ts'
import type { Format } from './format.ts'
import type { ReadContext, Reader, Reading } from './reading.ts'

const readText: Reader = (input, { charset }) => {
  const visible = decodeText(input, charset)
  if (typeof input !== 'string' && visible.includes('\0')) {
    throw new GloveboxError('ERR_INPUT_TYPE', 'The input is not text: it holds NUL bytes.', {
      hint: 'If it is a PDF, or UTF-16 without a byte order mark, give its type: "text/plain; charset=utf-16le". Save an Office file as PDF, and a .msg as .eml.',
    })
  }
  return plainReading(visible)
}

/** JSON has no reader, since each of its strings is read by itself. */
type Read = Exclude<Format, 'json'>

/** Each is loaded on first use, so that plain text never pays for a parser. */
const READERS: Record<Read, () => Promise<Reader>> = {
  text: async () => readText,
  markdown: async () => (await import('./markdown/read.ts')).readMarkdown,
  html: async () => (await import('./html/read.ts')).readHtml,
  xhtml: async () => (await import('./html/xhtml.ts')).readXhtml,
  'quoted-page': async () => (await import('./quoted-page.ts')).readQuotedPage,
  pdf: async () => (await import('./pdf/read.ts')).readPdf,
  mail: async () => (await import('./mail/read.ts')).readMail,
}

const loaded: Partial<Record<Read, Promise<Reader>>> = {}

export async function read(input: string | Uint8Array, format: Read, context: ReadContext): Promise<Reading> {
  loaded[format] ??= READERS[format]()
  return (await loaded[format])(input, context)
}
