import { ChainWriter, signerOf } from './chain.ts'
import { type Database, prepare } from './database.ts'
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
  return url
    ? prepare((await import('./postgres.ts')).openPostgres(url), migrate)
    : (await import('./first-use.ts')).openHomeDatabase(home)
}

export async function openStore(location: StoreLocation): Promise<Store> {
  makePrivateHome(location.home)
  const chain = new ChainWriter(signerOf(location.home))
  return sqlStore(await openDatabase(location), chain)
}
