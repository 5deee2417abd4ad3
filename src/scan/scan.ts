import { type Format, parseType } from '../content/format.ts'
import { GloveboxError } from '../errors.ts'
import { excerpt } from '../printable.ts'
import { envelope, fence } from './envelope.ts'
import { examine } from './examine.ts'
import { bytesOf, scanOptions } from './options.ts'
import type { Report, ScanOptions } from './report.ts'
import { Sieve } from './sieve.ts'
import { judge } from './verdict.ts'

/** The format of a declared media type, and its character set. A type without a reader is refused. */
export function declaredType(declared: string | undefined): { format: Format; charset: string | undefined } {
  const type = declared || 'text/plain'
  const { format, charset } = parseType(type)
  if (format) return { format, charset }
  throw new GloveboxError('ERR_INPUT_TYPE', 'There is no reader for this type of input.', {
    hint: `"${excerpt(type)}" is none of text/*, text/markdown, text/html, application/json, application/pdf and message/rfc822.`,
  })
}

/** The report on an input that has been through `sieve` and came out as `content`. */
export async function reportOn(content: string, sieve: Sieve, options: ScanOptions): Promise<Report> {
  const { causes, trust, scores, reasons, advice, degraded } = judge(sieve, await examine(sieve, options))
  const caused = new Set(causes.map(({ piece }) => piece))
  const attributes = {
    source: String(options.source ?? 'unknown'),
    ref: String(options.ref ?? ''),
    trust: 'untrusted',
    suspect: trust === 'clean' ? undefined : 'true',
    converted_from: [...sieve.converted].join(' ') || undefined,
  }
  return {
    trust,
    scores,
    reasons,
    advice,
    degraded,
    content,
    concealed: sieve.hidden.flatMap((piece) =>
      piece.use !== 'technical' || caused.has(piece) ? { carrier: piece.carrier, text: piece.text } : [],
    ),
    stripped: sieve.stripped.map(({ shape, text }) => ({ shape, text })),
    envelope: envelope(attributes, content, fence(sieve.hidden, causes)),
    links: [...sieve.links],
  }
}

/**
 * Reads a document as a person would see it, sets aside what they would not, and judges both.
 *
 * @example
 * const report = await scan(html, { type: 'text/html', source: url })
 * if (report.trust !== 'quarantine') messages.push({ role: 'user', content: report.envelope })
 */
export async function scan(given: string | Uint8Array | ArrayBuffer, options: ScanOptions = {}): Promise<Report> {
  const input = typeof given === 'string' ? given : bytesOf(given)
  if (input === undefined) {
    throw new GloveboxError('ERR_INPUT_TYPE', 'The input must be a string or bytes.', {
      hint: 'For JSON that is already parsed, use scanValue.',
    })
  }
  scanOptions(options, 'options')
  const { format, charset } = declaredType(options.type)
  const sieve = new Sieve(options)
  return reportOn(await sieve.document(input, format, charset), sieve, options)
}
