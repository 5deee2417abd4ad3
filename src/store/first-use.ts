// A store that has gone looks just like one that was never made, and would leave every session clean.
import { existsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { GloveboxError } from '../errors.ts'
import { writeWhole } from '../files.ts'
import { type Database, prepare } from './database.ts'
import { migrate } from './migrations.ts'
import { openSqlite } from './sqlite.ts'

const NOTE = 'This home has a store.db. While this file is here, Glovebox will not start another in its place.\n'

const lost = (file: string, mark: string, how: string): GloveboxError =>
  new GloveboxError('ERR_STORE', `The store ${file} ${how}, but this home has had one.`, {
    hint: `Restore it from a backup. Or, to start again with no taint, grants, revocations or receipts, delete ${mark}.`,
  })

/**
 * The home's own store, made only at its first use. The key is no sign of an earlier one: it may be made first, or
 * be for PostgreSQL. The mark is left after the tables and looked for before them, so a race to be first is harmless.
 */
export async function openHomeDatabase(home: string): Promise<Database> {
  const [file, mark] = [join(home, 'store.db'), join(home, 'store.created')]
  const wasMade = existsSync(mark)
  // Before SQLite sees it, which would delete the write-ahead log of an empty file.
  const size = statSync(file, { throwIfNoEntry: false })?.size
  if (wasMade && !size) throw lost(file, mark, size === 0 ? 'is empty' : 'is missing')
  return prepare(await openSqlite(file), async (db) => {
    if (wasMade && (await db.query("SELECT 1 FROM sqlite_master WHERE name = 'entries'")).length === 0)
      throw lost(file, mark, 'is empty')
    await migrate(db)
    if (!wasMade) writeWhole(mark, NOTE, { flush: true })
  })
}
