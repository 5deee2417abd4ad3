import { DatabaseSync } from '@photostructure/sqlite'
import { explain, isBusy } from './sqlite.ts'

/**
 * Takes an exclusive lock and returns its release, or undefined if it is held. Node has no file locks, and SQLite's
 * are the kernel's: they end with their process, so none is ever stale.
 */
export function tryLock(file: string): (() => void) | undefined {
  let db: InstanceType<typeof DatabaseSync> | undefined
  try {
    db = new DatabaseSync(file)
    db.exec('PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE')
    return db.close.bind(db)
  } catch (error) {
    db?.close()
    if (isBusy(error)) return undefined
    throw explain(file, error)
  }
}
