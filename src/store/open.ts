import { join } from 'node:path'
import { GloveboxError } from '../errors.ts'
import type { Database } from './database.ts'
import { migrate } from './migrations.ts'
import { makePrivateHome } from './private-home.ts'
import { sqlStore } from './sql-store.ts'
import type { Store } from './store.ts'

export interface StoreLocation {
  home: string
  /** A PostgreSQL URL. Default: SQLite in the home. */
  url?: string | undefined
}

export async function openDatabase({ home, url }: StoreLocation): Promise<Database> {
  makePrivateHome(home)
  if (url) throw new GloveboxError('ERR_CONFIG', 'This version keeps its store in SQLite only.')
  const db = await (await import('./sqlite.ts')).openSqlite(join(home, 'store.db'))
  try {
    await migrate(db)
    return db
  } catch (error) {
    await db.close()
    throw error
  }
}

export const openStore = async (location: StoreLocation): Promise<Store> => sqlStore(await openDatabase(location))
