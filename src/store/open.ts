import { join } from 'node:path'
import { ChainWriter, signerOf } from './chain.ts'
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
  const db = url
    ? (await import('./postgres.ts')).openPostgres(url)
    : await (await import('./sqlite.ts')).openSqlite(join(home, 'store.db'))
  try {
    await migrate(db)
    return db
  } catch (error) {
    await db.close()
    throw error
  }
}

export async function openStore(location: StoreLocation): Promise<Store> {
  makePrivateHome(location.home)
  const chain = new ChainWriter(signerOf(location.home))
  return sqlStore(await openDatabase(location), chain)
}
