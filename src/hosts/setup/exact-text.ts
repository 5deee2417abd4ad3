import { isUtf8 } from 'node:buffer'
import { existsSync, readFileSync } from 'node:fs'
import { GloveboxError } from '../../errors.ts'

/** What is written back must be the same bytes but for the edit, so nothing is decoded loosely. */
export function exactText(file: string): string | undefined {
  if (!existsSync(file)) return undefined
  const bytes = readFileSync(file)
  if (!isUtf8(bytes)) throw new GloveboxError('ERR_SETUP', 'It is not UTF-8, as its program needs. Save it as that.')
  return bytes.toString()
}

/** A file's text as the editors of settings take it: without a byte order mark, and empty if the file is missing. */
export const textOf = (file: string): string => (exactText(file) ?? '').replace(/^\ufeff/, '')
