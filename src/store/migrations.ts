import { GloveboxError } from '../errors.ts'
import type { Database, Query } from './database.ts'

/** The statements that lead to each version of the schema. A released version is never edited: add the next. */
const migrations = (key: string): string[][] => [
  [
    `CREATE TABLE entries (stream ${key} NOT NULL, seq BIGINT NOT NULL, at BIGINT NOT NULL, body TEXT NOT NULL,
       PRIMARY KEY (stream, seq))`,
    'CREATE INDEX first_entries ON entries (stream) WHERE seq = 1',
    `CREATE TABLE records (key ${key} PRIMARY KEY, value TEXT NOT NULL, expires_at BIGINT NOT NULL)`,
    'CREATE INDEX records_by_expiry ON records (expires_at)',
  ],
  [
    `CREATE TABLE chains (key ${key} PRIMARY KEY, seq BIGINT NOT NULL, tail TEXT NOT NULL)`,
    `CREATE TABLE receipts (chain ${key} NOT NULL, seq BIGINT NOT NULL, session TEXT, line TEXT NOT NULL,
       PRIMARY KEY (chain, seq))`,
  ],
]

const SCHEMA_VERSION = migrations('').length

async function versionOf(query: Query): Promise<number> {
  const [row] = await query<{ version: number | null }>('SELECT max(version) AS version FROM migrations')
  return row?.version ?? 0
}

/** Brings the schema up to date, wholly or not at all, however many processes try at once. */
export async function migrate(db: Database): Promise<void> {
  await db.transaction(async (query) => {
    if (db.migrationLock) await query(db.migrationLock)
    await query('CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY)')
    let version = await versionOf(query)
    if (version > SCHEMA_VERSION) {
      throw new GloveboxError('ERR_STORE', `The store ${db.name} was written by a newer Glovebox.`, {
        hint: `Its schema is version ${version}, and this one reads up to ${SCHEMA_VERSION}. Upgrade Glovebox.`,
      })
    }
    for (const statements of migrations(db.keyType).slice(version)) {
      for (const statement of statements) await query(statement)
      await query('INSERT INTO migrations VALUES ($1)', [++version])
    }
  })
}
