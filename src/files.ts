import { hash, randomUUID } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { GloveboxError, messageOf } from './errors.ts'

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code

/** A file's text, or nothing if there is no such file. */
export function textIn(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8')
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'EISDIR'].includes(codeOf(error) ?? '')) return undefined
    throw error
  }
}

/** Writes a file of the guard's own, so that a reader gets all of it or none. */
export function writeWhole(file: string, text: string, { flush = false } = {}): void {
  const draft = `${file}.${randomUUID()}`
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 })
    writeFileSync(draft, text, { mode: 0o600, flush })
    renameSync(draft, file)
  } catch (cause) {
    if (existsSync(draft)) rmSync(draft)
    throw new GloveboxError('ERR_HOME', `${file} cannot be written.`, { cause, hint: messageOf(cause) })
  }
}

export const realOrSame = (path: string): string => (existsSync(path) ? realpathSync(path) : path)

/** A short name for any text, safe in a path and in a shell. */
export const keyOf = (text: string): string => hash('sha256', text).slice(0, 20)
