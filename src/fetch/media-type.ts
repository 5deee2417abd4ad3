import { isPdf, parseType } from '../content/format.ts'
import { encodingOf } from '../content/html/charset.ts'
import { GloveboxError } from '../errors.ts'

export const PDF = 'application/pdf'

/** Enough of a body to tell what it is. */
export const SNIFF_BYTES = 512

/** What the WHATWG MIME Sniffing Standard takes for no type at all. */
const UNKNOWN = /^(\*\/\*|(application|unknown)\/unknown)?(;|$)/i

/** XML and style sheets name their character set in their first bytes. */
const OWN_CHARSET = /^(?:<\?xml[^<>]*\sencoding\s*=\s*|@charset )["']((?!utf-?16)[\w:.-]+)/i

const UTF_16 = /^(\xff\xfe|\xfe\xff)/

function essenceOf(declared: string, head: string): string | undefined {
  if (!UNKNOWN.test(declared)) return declared.split(';', 1)[0]?.trim()
  if (head.includes('\0') && !UTF_16.test(head)) return undefined
  return /^\W{0,3}\s*</.test(head) ? 'text/html' : 'text/plain'
}

/** The type to read a body as, with its character set. Throws for one that is neither text nor PDF. */
export function readableType(contentType: string | undefined, start: Buffer): string {
  // File hosts and download scripts send a PDF under any type.
  if (isPdf(start)) return PDF
  // A proxy joins a header that was sent twice, and the last counts.
  const declared =
    contentType
      ?.split(/,\s*(?=[\w.+-]+\/)/)
      .at(-1)
      ?.trim() ?? ''
  const head = start.toString('latin1', 0, SNIFF_BYTES)
  const essence = essenceOf(declared, head) ?? ''
  const { format } = parseType(essence)
  if (!format) {
    throw new GloveboxError('ERR_INPUT_TYPE', 'The response is neither text nor a PDF.', {
      hint: `Its type is ${declared || 'not given'}.`,
    })
  }
  if (format === 'pdf') return PDF
  const own = format === 'text' ? OWN_CHARSET.exec(head)?.[1] : undefined
  const charset = encodingOf(parseType(declared).charset) ?? encodingOf(own)
  return charset ? `${essence}; charset=${charset}` : essence
}
