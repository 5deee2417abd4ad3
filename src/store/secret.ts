import { randomBytes, randomUUID } from 'node:crypto'
import { closeSync, existsSync, fsyncSync, linkSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { GloveboxError, messageOf } from '../errors.ts'

function syncFolder(folder: string): void {
  if (process.platform === 'win32') return
  const descriptor = openSync(folder, 'r')
  fsyncSync(descriptor)
  closeSync(descriptor)
}

/** A link appears whole and never replaces a file, so processes that race all end with the winner's secret. */
function create(file: string): void {
  const draft = `${file}.${randomUUID()}`
  try {
    writeFileSync(draft, `${randomBytes(32).toString('hex')}\n`, { mode: 0o600, flush: true })
    linkSync(draft, file)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error
  } finally {
    rmSync(draft, { force: true })
  }
  syncFolder(dirname(file))
}

/** The 32 random bytes in `file`, which is made, durably, if it is not there. A damaged one is never replaced. */
export function loadSecret(file: string): Buffer {
  try {
    if (!existsSync(file)) create(file)
    const text = readFileSync(file, 'utf8').trim()
    if (!/^[0-9a-f]{64}$/.test(text)) throw new Error('It is damaged. Restore it from a backup.')
    return Buffer.from(text, 'hex')
  } catch (cause) {
    throw new GloveboxError('ERR_HOME', `The key ${file} cannot be used.`, { cause, hint: messageOf(cause) })
  }
}
