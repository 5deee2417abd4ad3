import { GloveboxError } from '../errors.ts'
import { Batcher } from './batcher.ts'
import { type ChainWriter, type Unsigned, unsignedOf } from './chain.ts'
import { type Database, insertRows, overRows, type Query } from './database.ts'
import type { Entry, Store } from './store.ts'
import { fromStored, prefixRange, toStored } from './text.ts'

const SWEEP_EVERY_MS = 60_000

/** A row to insert unless its `id` is taken. */
interface Write {
  table: 'entries' | 'records'
  id: string
  row: (string | number)[]
  receipts?: readonly Unsigned[] | undefined
}

const INSERTS = {
  entries: insertRows<{ id: string }>(
    'entries',
    'stream, seq, at, body',
    // A seq that was trimmed away is still taken: a later one is there.
    () => `AND NOT EXISTS (SELECT 1 FROM entries later WHERE later.stream = batch.stream AND later.seq >= batch.seq)
      ON CONFLICT DO NOTHING RETURNING seq || ' ' || stream AS id`,
  ),
  records: insertRows<{ id: string }>(
    'records',
    'key, value, expires_at',
    (now) => `ON CONFLICT (key) DO UPDATE SET value = excluded.value, expires_at = excluded.expires_at
      WHERE records.expires_at <= ${now} RETURNING key AS id`,
  ),
}

// CROSS JOIN keeps SQLite to this order of the tables.
const selectAfter = overRows<Entry & { reader: string }>(
  'reader, stream, seq',
  (rows) => `SELECT wanted.reader, entries.seq, at, body FROM (${rows}) AS wanted
    CROSS JOIN entries WHERE entries.stream = wanted.stream AND entries.seq > wanted.seq ORDER BY entries.seq`,
)

/** PostgreSQL indexes no more. One longer key would fail its whole batch, and so other agents' calls. */
const MAX_KEY_BYTES = 2600

function keyOf(name: string): string {
  const key = toStored(name)
  if (Buffer.byteLength(key) > MAX_KEY_BYTES) throw new GloveboxError('ERR_INPUT_TOO_LARGE', 'An id is too long.')
  return key
}

interface Read {
  stream: string
  after: number
}

async function readAll(query: Query, reads: Read[]): Promise<Entry[][]> {
  const wanted = reads.map(({ stream, after }, reader) => [reader, toStored(stream), after])
  const found = reads.map(({ stream }) => ({ stream, entries: [] as Entry[] }))
  for (const { reader, seq, at, body } of await selectAfter(query, wanted)) {
    const read = found[Number(reader)]
    read?.entries.push({ stream: read.stream, seq, at, body: fromStored(body) })
  }
  return found.map(({ entries }) => entries)
}

/** Inserts the writes meant for `table` with one statement, and returns those whose id was free. */
async function insert(query: Query, table: Write['table'], writes: Write[]): Promise<Write[]> {
  const firsts = new Map<string, Write>()
  for (const write of writes) if (write.table === table && !firsts.has(write.id)) firsts.set(write.id, write)
  if (firsts.size === 0) return []
  // Every server takes its row locks in the same order, so that no two batches deadlock.
  const rows = [...firsts.values()].sort((a, b) => (a.id < b.id ? -1 : 1)).map(({ row }) => row)
  const inserted = await INSERTS[table](query, rows, ...(table === 'records' ? [Date.now()] : []))
  return inserted.flatMap(({ id }) => firsts.get(id) ?? [])
}

/** The store on either database. */
export function sqlStore(db: Database, chain: ChainWriter): Store {
  let sweptAt = Number.NEGATIVE_INFINITY

  const reads = new Batcher<Read, Entry[]>(async (batch) => {
    const found = await readAll(db.query, batch)
    return (_, index) => found[index] ?? []
  })

  const commits = new Batcher<Write, boolean>(async (writes) => {
    // Reads never see an expired record. This is what takes expired evidence off the disk.
    if (performance.now() - sweptAt > SWEEP_EVERY_MS) {
      sweptAt = performance.now()
      await db.query('DELETE FROM records WHERE expires_at <= $1', [Date.now()])
    }
    return db.transaction(async (query) => {
      const taken = new Set([...(await insert(query, 'entries', writes)), ...(await insert(query, 'records', writes))])
      const receipts = writes.flatMap((write) => (taken.has(write) && write.receipts) || [])
      await chain.extend(query, receipts)
      return (write: Write) => taken.has(write)
    })
  })

  return {
    read: (stream, after) => reads.submit({ stream, after }),

    async append({ stream, seq, at, body }, drafts) {
      const receipts = drafts?.map(unsignedOf)
      const name = keyOf(stream)
      return commits.submit({ table: 'entries', id: `${seq} ${name}`, row: [name, seq, at, toStored(body)], receipts })
    },

    trim: (stream, seq) =>
      db.transaction(async (query) => {
        const range = [toStored(stream), seq]
        await query('DELETE FROM entries WHERE stream = $1 AND seq > 1 AND seq < $2', range)
        // Streams are listed by their first entries.
        await query("UPDATE entries SET body = '[]' WHERE stream = $1 AND seq = 1 AND seq < $2", range)
      }),

    async streams(prefix, limit = Number.MAX_SAFE_INTEGER) {
      const rows = await db.query<Omit<Entry, 'body'>>(
        `SELECT tail.stream, tail.seq, tail.at FROM entries head JOIN entries tail
           ON tail.stream = head.stream AND tail.seq = (SELECT max(seq) FROM entries WHERE stream = head.stream)
         WHERE head.seq = 1 AND head.stream >= $1 AND head.stream < $2 ORDER BY tail.at DESC, tail.stream LIMIT $3`,
        [...prefixRange(prefix), limit],
      )
      return rows.map(({ stream, seq, at }) => ({ stream: fromStored(stream), seq, at }))
    },

    async put(key, value, expiresAt) {
      const id = keyOf(key)
      const expiry = Math.min(Math.ceil(expiresAt), Number.MAX_SAFE_INTEGER)
      return commits.submit({ table: 'records', id, row: [id, toStored(value), expiry] })
    },

    async get(key) {
      const [row] = await db.query<{ value: string }>('SELECT value FROM records WHERE key = $1 AND expires_at > $2', [
        toStored(key),
        Date.now(),
      ])
      return row && fromStored(row.value)
    },

    async keys(prefix) {
      const rows = await db.query<{ key: string }>(
        'SELECT key FROM records WHERE key >= $1 AND key < $2 AND expires_at > $3 ORDER BY key',
        [...prefixRange(prefix), Date.now()],
      )
      return rows.map(({ key }) => fromStored(key))
    },

    async remove(key) {
      await db.query('DELETE FROM records WHERE key = $1', [toStored(key)])
    },

    async close() {
      await Promise.all([reads.settled(), commits.settled()])
      await db.close()
    },
  }
}
