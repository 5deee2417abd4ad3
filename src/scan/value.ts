import { GloveboxError } from '../errors.ts'
import { bytesOf, scanOptions } from './options.ts'
import type { Report, ScanOptions } from './report.ts'
import { reportOn, scan } from './scan.ts'
import { Sieve } from './sieve.ts'

function serialise(value: unknown): string {
  try {
    return JSON.stringify(value) ?? ''
  } catch (cause) {
    throw new GloveboxError('ERR_INPUT_MALFORMED', 'The value is not JSON, or is nested too deeply.', { cause })
  }
}

/**
 * Scans a tool's result: text, or any JSON. `value` has the same shape, with each string and key replaced by its
 * visible, marker-free text. It is the very value that was given if no string changed.
 */
export async function scanValue(value: unknown, options: ScanOptions = {}): Promise<Report & { value: unknown }> {
  scanOptions(options, 'options')
  const document = typeof value === 'string' && options.type ? value : bytesOf(value)
  if (document !== undefined) {
    const report = await scan(document, options)
    return { value: report.content, ...report }
  }
  const sieve = new Sieve(options)
  const source = typeof value === 'string' ? value : serialise(value)
  sieve.checkSize(source, 'text')
  const content = await (typeof value === 'string' ? sieve.string(source) : sieve.json(source))
  const changed = typeof value === 'string' ? content : content === source ? value : JSON.parse(content)
  return { value: changed, ...(await reportOn(content, sieve, options)) }
}
