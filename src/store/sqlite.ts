import { createRequire } from 'node:module'
import { setTimeout as sleep } from 'node:timers/promises'
import type * as Sqlite from '@photostructure/sqlite'
import { GloveboxError, messageOf } from '../errors.ts'
import type { Database, Query, Value } from './database.ts'

/** Its CommonJS build loads in half the time. */
const { DatabaseSync }: typeof Sqlite = createRequire(import.meta.url)('@photostructure/sqlite')

const LOCK_WAIT_MS = 10_000
const BUSY = 'database is locked'

/** What a store that was moved answers to a write. */
export const MOVED = 'moved to PostgreSQL'

const UNWRITABLE = ['cannot be written', 'Give this user write access to the file and its folder.'] as const
const DAMAGED = [
  'is damaged',
  'It was left as it is. Restore it from a backup, or move it and store.created away to start with no taint, grants or receipts.',
] as const

/** By SQLite's fixed text for each result code, since the driver drops the code itself from a query's error. */
const FAILURES: [text: string, what: string, hint: string][] = [
  [BUSY, 'is locked by another process', 'End the program that holds it open for writing.'],
  ['readonly database', ...UNWRITABLE],
  ['unable to open database file', ...UNWRITABLE],
  ['disk I/O error', 'met a disk error', 'Check that the disk is healthy and not full.'],
  ['disk is full', 'cannot grow, because the disk is full', 'Free some space. What was recorded before is intact.'],
  ['image is malformed', ...DAMAGED],
  ['file is not a database', ...DAMAGED],
  [MOVED, `was ${MOVED}`, 'Name that database as "store" in the config, and restart this program.'],
]

export const isBusy = (error: unknown): boolean => messageOf(error).includes(BUSY)

export function explain(file: string, cause: unknown): GloveboxError {
  const message = messageOf(cause)
  const [, what = 'failed', hint = message] = FAILURES.find(([text]) => message.includes(text)) ?? []
  return new GloveboxError('ERR_STORE', `The store ${file} ${what}.`, { cause, hint })
}

/**
 * Runs a call into SQLite, waiting out other processes' locks. SQLite's own busy timeout would stall the event
 * loop, and does not cover two processes that switch a new file to WAL at once.
 */
async function patiently<T>(file: string, call: () => T): Promise<T> {
  const deadline = performance.now() + LOCK_WAIT_MS
  for (;;) {
    try {
      return call()
    } catch (cause) {
      if (!isBusy(cause) || performance.now() > deadline) throw explain(file, cause)
    }
    await sleep(1)
  }
}

/**
 * SQLite does this itself on closing, but the driver puts that off until its statements are collected. Without it, a
 * backup of the one file would lack the latest taint, and the log would keep what has been pruned.
 */
function emptyLog(db: InstanceType<typeof DatabaseSync>): void {
  try {
    db.exec('PRAGMA wal_checkpoint(TRUNCATE)')
  } catch {
    // As on a full disk. The log stays, and nothing is lost.
  }
}

export async function openSqlite(file: string): Promise<Database> {
  const db = await patiently(file, () => new DatabaseSync(file))
  // FULL syncs the log at every commit. On macOS only `fullfsync` reaches past the drive's cache.
  // `secure_delete` blanks expired evidence, which would otherwise stay readable in the file's free pages.
  const pragmas =
    'PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON'
  await patiently(file, () => db.exec(pragmas)).catch((error: unknown) => {
    db.close()
    throw error
  })

  const statements = new Map<string, ReturnType<typeof db.prepare>>()
  const query: Query = <Row>(sql: string, values: readonly Value[] = []) =>
    patiently(file, () => {
      const statement = statements.get(sql) ?? db.prepare(sql.replaceAll('$', '?'))
      statements.set(sql, statement)
      return statement.all(...values) as Row[]
    })

  // There is one connection, so a read must wait for an open transaction, or it would see what may yet be undone.
  let queue: Promise<unknown> = Promise.resolve()
  function inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = queue.then(work)
    queue = result.catch(() => {})
    return result
  }

  return {
    name: file,
    keyType: 'TEXT',
    query: (sql, values) => inTurn(() => query(sql, values)),
    transaction: (work) =>
      inTurn(async () => {
        await query('BEGIN IMMEDIATE')
        try {
          const result = await work(query)
          await query('COMMIT')
          return result
        } finally {
          if (db.isTransaction) db.exec('ROLLBACK')
        }
      }),
    close: () =>
      inTurn(async () => {
        if (!db.isOpen) return
        statements.clear()
        emptyLog(db)
        db.close()
      }),
  }
}
