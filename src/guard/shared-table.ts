// What a server remembers from one call to the next outside the store. Each thread that answers calls has a copy.
import { LRUCache } from 'lru-cache'

export interface Table<Value> {
  get(key: string): Value | undefined
  set(key: string, value: Value): unknown
}

export interface Row {
  table: string
  max: number
  key: string
  value: NonNullable<unknown>
}

const tables = new Map<string, LRUCache<string, Row['value']>>()
const followers = new Set<(rows: Row[]) => void>()

function cacheOf(table: string, max: number): LRUCache<string, Row['value']> {
  const cache = tables.get(table) ?? new LRUCache({ max })
  tables.set(table, cache)
  return cache
}

/** The latest `max` rows under this name. A value is plain data, and is not changed once it is set. */
export function sharedTable<Value extends Row['value']>(table: string, max: number): Table<Value> {
  const cache = cacheOf(table, max)
  return {
    get: (key) => cache.get(key) as Value | undefined,
    set(key, value) {
      cache.set(key, value)
      for (const follower of followers) follower([{ table, max, key, value }])
    },
  }
}

/** Gives `follower` every row now, and each later one as it is set, until the function that it returns is called. */
export function followTables(follower: (rows: Row[]) => void): () => void {
  for (const [table, cache] of tables) {
    follower(cache.dump().map(([key, { value }]) => ({ table, max: cache.max, key, value })))
  }
  followers.add(follower)
  return () => followers.delete(follower)
}

/** Takes in rows that another thread has set. */
export function copyRows(rows: Row[]): void {
  for (const { table, max, key, value } of rows) cacheOf(table, max).set(key, value)
}
