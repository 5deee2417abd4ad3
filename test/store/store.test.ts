import { randomBytes } from 'node:crypto'
import { chmodSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { ChainWriter } from '../../src/store/chain.ts'
import type { Database } from '../../src/store/database.ts'
import { memoryStore } from '../../src/store/memory.ts'
import { openDatabase, openStore } from '../../src/store/open.ts'
import { signerOf } from '../../src/store/receipt-keys.ts'
import { sqlStore } from '../../src/store/sql-store.ts'
import { openSqlite } from '../../src/store/sqlite.ts'
import { tempDir } from '../support/temp.ts'
import { onBothDatabases } from './backends.ts'
import { entry, storeContract } from './contract.ts'

describe('in memory', () => storeContract(memoryStore))

const storeOn = (db: Database) => sqlStore(db, new ChainWriter(signerOf(tempDir())))

onBothDatabases((fresh) => {
  storeContract(async () => openStore(await fresh()))

  test('connections that open one new store at once take each seq once', async () => {
    const location = await fresh()
    const stores = await Promise.all([1, 2, 3].map(() => openStore(location)))
    for (let seq = 1; seq <= 20; seq++) {
      const taken = await Promise.all(stores.map((store) => store.append(entry('a', seq))))
      expect(taken.filter(Boolean)).toHaveLength(1)
    }
    await Promise.all(stores.map((store) => store.close()))
  })

  test('appends that arrive together share a commit, and closing waits for them', async () => {
    const location = await fresh()
    const db = await openDatabase(location)
    const transaction = vi.spyOn(db, 'transaction')
    const store = storeOn(db)
    for (let i = 0; i < 50; i++) void store.append(entry(`s${i}`, 1))
    await store.close()
    expect(transaction).toHaveBeenCalledOnce()
    const reopened = await openStore(location)
    expect(await reopened.streams('s')).toHaveLength(50)
    await reopened.close()
  })

  test('a key that is too long fails alone', async () => {
    const store = await openStore(await fresh())
    const appends = [1300, 1301].map((bytes) => store.append(entry(randomBytes(bytes).toString('hex'), 1)))
    expect(await Promise.allSettled(appends)).toMatchObject([
      { value: true },
      { reason: { code: 'ERR_INPUT_TOO_LARGE' } },
    ])
    await store.close()
  })

  test('a store from a newer version is refused', async () => {
    const location = await fresh()
    const db = await openDatabase(location)
    await db.query('INSERT INTO migrations VALUES (999)')
    await db.close()
    await expect(openStore(location)).rejects.toThrow('newer Glovebox')
  })

  test('an older store is migrated, and keeps what it holds', async () => {
    const location = await fresh()
    const db = await openDatabase(location)
    await storeOn(db).append(entry('a', 1))
    for (const undo of ['DROP TABLE receipts', 'DROP TABLE chains', 'DELETE FROM migrations WHERE version > 1'])
      await db.query(undo)
    await db.close()
    const store = await openStore(location)
    expect(await store.append(entry('a', 2), [{ action: 'decision', facts: {} }])).toBe(true)
    expect(await store.read('a', 0)).toHaveLength(2)
    await store.close()
  })
})

test.each([
  'postgres://user:hunter2@localhost/db?host=/none',
  'postgres://user@localhost/db?host=/none&password=hunter2',
])('an error names no password: %s', async (url) => {
  const error = await openStore({ home: tempDir(), url: url.replace('/none', tempDir()) }).catch((error) => error)
  expect(error).toMatchObject({ code: 'ERR_STORE', message: expect.stringContaining('localhost/db') })
  expect(error.message + error.hint).not.toContain('hunter2')
})

test('the home is made private, and a shared folder is refused', async () => {
  const home = tempDir()
  chmodSync(home, 0o755)
  await (await openStore({ home })).close()
  expect(statSync(home).mode & 0o777).toBe(0o700)
  chmodSync(home, 0o1777)
  await expect(openStore({ home })).rejects.toMatchObject({ code: 'ERR_HOME' })
  expect(statSync(home).mode & 0o7777).toBe(0o1777)
})

test('a closed store is whole in its one file', async () => {
  const home = tempDir()
  const store = await openStore({ home })
  await store.append(entry('a', 1))
  await store.close()
  const restored = await openStore({ home: tempDir({ 'store.db': readFileSync(join(home, 'store.db')) }) })
  expect(await restored.read('a', 0)).toEqual([entry('a', 1)])
  await restored.close()
})

test.each([
  ['is missing', (file: string) => rmSync(file)],
  ['is empty', (file: string) => writeFileSync(file, '')],
  [
    'is empty',
    (file: string) => openSqlite(`${file}2`).then((db) => db.close().then(() => renameSync(`${file}2`, file))),
  ],
])('a store that %s is not taken for a new one, until its owner says so', async (how, lose) => {
  const home = tempDir()
  await (await openStore({ home })).close()
  for (const log of ['store.db-wal', 'store.db-shm']) rmSync(join(home, log), { force: true })
  await lose(join(home, 'store.db'))
  const mark = join(home, 'store.created')
  for (const open of [openStore, openDatabase, openStore]) {
    await expect(open({ home })).rejects.toMatchObject({
      message: expect.stringContaining(how),
      hint: expect.stringContaining(mark),
    })
  }
  rmSync(mark)
  await (await openStore({ home })).close()
})

test('a key that was made before the store is no sign of a lost one', async () => {
  const home = tempDir()
  signerOf(home)
  const store = await openStore({ home })
  expect(await store.append(entry('a', 1))).toBe(true)
  await store.close()
})

test('a damaged store is named, and left as it is', async () => {
  const garbage = 'not a database '.repeat(500)
  const home = tempDir({ 'store.db': garbage })
  await expect(openStore({ home })).rejects.toThrow('is damaged')
  expect(readFileSync(join(home, 'store.db'), 'utf8')).toBe(garbage)
})

test.each([
  ['the disk is full', 'PRAGMA max_page_count = 1', 'PRAGMA max_page_count = 99999'],
  ['cannot be written', 'PRAGMA query_only = ON', 'PRAGMA query_only = OFF'],
])('"%s" refuses the write, loses nothing, and passes', async (message, fault, repair) => {
  const db = await openDatabase({ home: tempDir() })
  const store = storeOn(db)
  const large = entry('a', 2, 'x'.repeat(100_000))
  await store.append(entry('a', 1))
  await db.query(fault)
  await expect(store.append(large)).rejects.toThrow(message)
  expect(await store.read('a', 0)).toEqual([entry('a', 1)])
  await db.query(repair)
  expect(await store.append(large)).toBe(true)
  await store.close()
})
