import { pipeline, type Readable, type Transform } from 'node:stream'
import { createBrotliDecompress, createUnzip } from 'node:zlib'
import { GloveboxError } from '../errors.ts'
import type { Limits } from '../limits.ts'
import { PDF, readableType, SNIFF_BYTES } from './media-type.ts'

export const ACCEPT_ENCODING = 'gzip, br'

const DECODERS = new Map<string, () => Transform>([
  ['gzip', createUnzip],
  ['x-gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
])

/** Some sites put a character set or a word for "none" in the header, and browsers pass over it. */
const NO_CODING = /^(identity|none|binary|utf-?8)$/

/** Layers multiply: an inner one can be made to swallow gigabytes and give out nothing. */
const MAX_ENCODINGS = 2

export interface Body {
  /** The media type to read it as. */
  type: string
  bytes: Buffer
  /** The body went on past the size cap. */
  truncated: boolean
}

export type Caps = Pick<Limits, 'fetchTextBytes' | 'fetchPdfBytes'>

export function decompressed(raw: Readable, contentEncoding = ''): Readable {
  const codings = contentEncoding.toLowerCase().match(/[^\s,]+/g) ?? []
  const layers = codings.filter((coding) => !NO_CODING.test(coding)).reverse()
  return layers.reduce((stream, coding) => {
    const decoder = layers.length <= MAX_ENCODINGS && DECODERS.get(coding)
    if (decoder) return pipeline(stream, decoder(), () => {})
    throw new GloveboxError('ERR_FETCH_FAILED', 'The response is compressed in a way that was not asked for.', {
      hint: `Its Content-Encoding is ${contentEncoding}.`,
    })
  }, raw)
}

/** Reads up to the cap for the body's type, and stops the stream there. */
export async function readBody(stream: Readable, contentType: string | undefined, caps: Caps): Promise<Body> {
  const capOf = (type: string) => (type === PDF ? caps.fetchPdfBytes : caps.fetchTextBytes)
  const chunks: Buffer[] = []
  let size = 0
  let type: string | undefined
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    chunks.push(chunk)
    size += chunk.length
    if (size >= SNIFF_BYTES) type ??= readableType(contentType, Buffer.concat(chunks))
    if (type && size > capOf(type)) break
  }
  type ??= readableType(contentType, Buffer.concat(chunks))
  return { type, bytes: Buffer.concat(chunks, Math.min(size, capOf(type))), truncated: size > capOf(type) }
}
