import { GloveboxError } from '../errors.ts'
import { type Database, insertRows, type Query, type Value } from './database.ts'
import { MOVED } from './sqlite.ts'

/**
 * `fits` is when a row that the target already has may give way. Each allows for the same home's earlier attempt, so
 * that a move that was interrupted can be run again. Two different histories of one stream cannot be merged.
 */
const TABLES = {
  entries: { key: 'stream, seq', rest: 'at, body', fits: 'entries.body = excluded.body AND entries.at = excluded.at' },
  records: { key: 'key', rest: 'value, expires_at', fits: 'true' },
  chains: { key: 'key', rest: 'seq, tail', fits: 'chains.seq <= excluded.seq' },
  receipts: { key: 'chain, seq', rest: 'session, line', fits: 'receipts.line = excluded.line' },
}

type Table = keyof typeof TABLES

const PAGE_ROWS = 500

async function copy(table: Table, from: Query, to: Query): Promise<number> {
  const { key, rest, fits } = TABLES[table]
  const offered = rest.replace(/\w+/g, 'excluded.$&')
  const write = insertRows(
    table,
    `${key}, ${rest}`,
    () => `ON CONFLICT (${key}) DO UPDATE SET (${rest}) = (${offered}) WHERE ${fits} RETURNING 1`,
  )
  let count = 0
  for (let after: Value = 0; ; ) {
    const page: { rowid: number }[] = await from(
      `SELECT rowid, ${key}, ${rest} FROM ${table} WHERE rowid > $1 ORDER BY rowid LIMIT $2`,
      [after, PAGE_ROWS],
    )
    const last = page.at(-1)
    if (!last) return count
    const rows: Value[][] = page.map((row) => Object.values(row).slice(1))
    const written = await write(to, rows)
    if (written.length < rows.length) {
      throw new GloveboxError('ERR_STORE', `The database already holds other ${table} under the same names.`, {
        hint: 'Nothing was moved. Move one home into an empty database, and point the others at it with "store".',
      })
    }
    count += rows.length
    after = last.rowid
  }
}

/**
 * Copies a SQLite store into another, wholly or not at all, and then calls `switchOver`. The source is locked
 * meanwhile and takes no entries afterwards: taint that a process still wrote there would be lost.
 */
export function moveStore(source: Database, target: Database, switchOver: () => void): Promise<Record<Table, number>> {
  return source.transaction(async (from) => {
    const counts = await target.transaction(async (to) => ({
      entries: await copy('entries', from, to),
      records: await copy('records', from, to),
      chains: await copy('chains', from, to),
      receipts: await copy('receipts', from, to),
    }))
    switchOver()
    await from(`CREATE TRIGGER IF NOT EXISTS moved BEFORE INSERT ON entries BEGIN SELECT RAISE(ABORT, '${MOVED}'); END`)
    return counts
  })
}
