import { ChainWriter, readHeads } from './chain.ts'
import { type Database, prepare } from './database.ts'
import { migrate } from './migrations.ts'
import { makePrivateHome } from './private-home.ts'
import { signerOf } from './receipt-keys.ts'
import { sqlStore } from './sql-store.ts'
import type { Store } from './store.ts'

export interface StoreLocation {
  home: string
  /** A PostgreSQL URL. Default: SQLite in the home. */
  url?: string | undefined
}

export async function openDatabase({ home, url }: StoreLocation): Promise<Database> {
  makePrivateHome(home)
  return url
    ? prepare((await import('./postgres.ts')).openPostgres(url), migrate)
    : (await import('./first-use.ts')).openHomeDatabase(home)
}

/** The keys of the chains that only this home can have written. In a fleet, any may be another server's. */
export const ownChains = async (db: Database, { url }: StoreLocation): Promise<string[]> =>
  url ? [] : (await readHeads(db.query)).map(({ key }) => key)

export async function openStore(location: StoreLocation): Promise<Store> {
  const db = await openDatabase(location)
  try {
    return sqlStore(db, new ChainWriter(signerOf(location.home, await ownChains(db, location))))
  } catch (error) {
    await db.close()
    throw error
  }
}
