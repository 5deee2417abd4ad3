import { parseType } from '../content/format.ts'
import { GloveboxError } from '../errors.ts'

export const PDF = 'application/pdf'

/** Enough of a body to tell what it is. */
export const SNIFF_BYTES = 512

/** File hosts, GitHub's among them, send a PDF under this. */
const ANY_BYTES = /^(application|binary)\/octet-stream/i

/** The type to read a body as, with its character set. Throws for one that is neither text nor PDF. */
export function readableType(contentType: string | undefined, start: Buffer): string {
  const declared = contentType?.trim() ?? ''
  const { format } = parseType(declared)
  const head = start.toString('latin1', 0, SNIFF_BYTES)
  if (format === 'pdf' || ((!declared || ANY_BYTES.test(declared)) && head.startsWith('%PDF-'))) return PDF
  if (!declared && !head.includes('\0')) return /^\W{0,3}\s*</.test(head) ? 'text/html' : 'text/plain'
  if (format) return declared
  throw new GloveboxError('ERR_INPUT_TYPE', 'The response is neither text nor a PDF.', {
    hint: `Its type is ${declared || 'not given'}.`,
  })
}
