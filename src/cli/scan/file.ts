import { createReadStream, statSync } from 'node:fs'
import type { Readable } from 'node:stream'
import { decodeText } from '../../content/decode.ts'
import { checkSize, isPdf, sizeLimit, typeOfName } from '../../content/format.ts'
import { GloveboxError } from '../../errors.ts'
import { limitsWith } from '../../limits.ts'
import type { Report, ScanOptions } from '../../scan/report.ts'
import { declaredType, scan } from '../../scan/scan.ts'

const HEAD_BYTES = 8192

/** Stops as soon as there is more than `limit`, so that an endless input is refused like a large one. */
async function readUpTo(stream: Readable, limit: number): Promise<Buffer> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    chunks.push(chunk)
    size += chunk.length
    if (size > limit) break
  }
  return Buffer.concat(chunks)
}

export function unreadable(path: string, cause: unknown): GloveboxError {
  const { code } = cause as NodeJS.ErrnoException
  const why = { ENOENT: 'does not exist', EACCES: 'may not be read by this user' }[code as string]
  return new GloveboxError('ERR_NOT_FOUND', `${path} ${why ?? `cannot be read (${code})`}.`, { cause })
}

/** Whether a file begins as an image, an archive or a program does. Text stays text with a stray NUL in it. */
export async function isBinary(path: Buffer): Promise<boolean> {
  const head = await readUpTo(createReadStream(path, { end: HEAD_BYTES }), HEAD_BYTES)
  // White space is no sign of that, nor are the colours in a log.
  const controls = decodeText(head).match(/(?![\t-\r])\p{Cc}(?!\[)/gu) ?? []
  return controls.length > head.length / 20 && !head.includes('%PDF-')
}

/** Scans a file, or standard input if the path is `-`. A path that is not UTF-8 can only be given as bytes. */
export async function scanFile(path: string | Buffer, options: ScanOptions): Promise<Report> {
  const name = path.toString()
  const type = options.type ?? typeOfName(name)
  const { format } = declaredType(type)
  const limits = limitsWith(options.limits)
  let bytes: Buffer
  try {
    if (path !== '-') checkSize(statSync(path).size, format, limits)
    const stream = path === '-' ? process.stdin : createReadStream(path, { highWaterMark: 2 ** 20 })
    bytes = await readUpTo(stream, sizeLimit(format, limits))
  } catch (cause) {
    throw cause instanceof GloveboxError ? cause : unreadable(name, cause)
  }
  const source = path === '-' ? 'stdin' : name
  return scan(bytes, {
    ...options,
    type: type ?? (isPdf(bytes) ? 'application/pdf' : undefined),
    source,
    origin: 'file',
  })
}
