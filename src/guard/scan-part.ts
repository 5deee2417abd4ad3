import { GloveboxError } from '../errors.ts'
import { extended } from '../extended.ts'
import { own } from '../json.ts'
import type { Report, ScanOptions } from '../scan/report.ts'
import { scan } from '../scan/scan.ts'
import { scanValue } from '../scan/value.ts'
import type { Part } from './api.ts'

export interface PartOptions extends ScanOptions {
  /** The group that is reading. Its slow scans take turns. */
  reader?: string | undefined
}

export type PartScanner = (part: Part, options: PartOptions) => ReturnType<typeof scanPart>

/** Scans one part of a result, by its declared type if it has one. */
export async function scanPart(
  { value, type, base64, source, styleSheets }: Part,
  given: ScanOptions,
): Promise<Report & { value: unknown }> {
  const options: ScanOptions = extended(given, {
    source: source ?? given.source,
    loadStyleSheet: styleSheets && (async (url: string) => own(styleSheets, url)),
  })
  if (base64 && typeof value === 'string') {
    const report = await scan(Buffer.from(value, 'base64'), { ...options, type })
    return { value: report.content, ...report }
  }
  try {
    return await scanValue(value, extended(options, { type }))
  } catch (error) {
    // A server may call its text anything. It is still text, and is read as if it had no type.
    if (type && error instanceof GloveboxError && error.code === 'ERR_INPUT_TYPE') return scanValue(value, options)
    throw error
  }
}
