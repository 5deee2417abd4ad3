import { chmodSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { memoryStore } from '../../src/store/memory.ts'
import { openDatabase, openStore } from '../../src/store/open.ts'
import { sqlStore } from '../../src/store/sql-store.ts'
import { tempDir } from '../support/temp.ts'
import { entry, storeContract } from './contract.ts'

describe('in memory', () => storeContract(memoryStore))
describe('on SQLite', () => storeContract(() => openStore({ home: tempDir() })))

test('the home is made private, and a shared folder is refused', async () => {
  const home = tempDir()
  chmodSync(home, 0o755)
  await (await openStore({ home })).close()
  expect(statSync(home).mode & 0o777).toBe(0o700)
  chmodSync(home, 0o1777)
  await expect(openStore({ home })).rejects.toMatchObject({ code: 'ERR_HOME' })
  expect(statSync(home).mode & 0o7777).toBe(0o1777)
})

test('connections that open one new home at once take each seq once', async () => {
  const home = join(tempDir(), 'new')
  const stores = await Promise.all([1, 2, 3].map(() => openStore({ home })))
  for (let seq = 1; seq <= 20; seq++) {
    const taken = await Promise.all(stores.map((store) => store.append(entry('a', seq))))
    expect(taken.filter(Boolean)).toHaveLength(1)
  }
  await Promise.all(stores.map((store) => store.close()))
})

test('appends that arrive together share a commit, and closing waits for them', async () => {
  const home = tempDir()
  const db = await openDatabase({ home })
  const transaction = vi.spyOn(db, 'transaction')
  const store = sqlStore(db)
  for (let i = 0; i < 50; i++) void store.append(entry(`s${i}`, 1))
  await store.close()
  expect(transaction).toHaveBeenCalledOnce()
  const reopened = await openStore({ home })
  expect(await reopened.streams('s')).toHaveLength(50)
  await reopened.close()
})

test('a store from a newer version is refused', async () => {
  const home = tempDir()
  const db = await openDatabase({ home })
  await db.query('INSERT INTO migrations VALUES (999)')
  await db.close()
  await expect(openStore({ home })).rejects.toThrow('newer Glovebox')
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
  const store = sqlStore(db)
  const large = entry('a', 2, 'x'.repeat(100_000))
  await store.append(entry('a', 1))
  await db.query(fault)
  await expect(store.append(large)).rejects.toThrow(message)
  expect(await store.read('a', 0)).toEqual([entry('a', 1)])
  await db.query(repair)
  expect(await store.append(large)).toBe(true)
  await store.close()
})
