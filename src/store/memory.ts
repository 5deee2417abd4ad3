import type { Entry, Store } from './store.ts'

/** A store that touches no disk and keeps no receipts, for replaying traces. */
export function memoryStore(): Store {
  const streams = new Map<string, Entry[]>()
  const records = new Map<string, { value: string; expiresAt: number }>()

  function live(key: string): string | undefined {
    const record = records.get(key)
    return record && record.expiresAt > Date.now() ? record.value : undefined
  }

  return {
    read: async (stream, after) => streams.get(stream)?.slice(after) ?? [],

    async append(entry) {
      const entries = streams.get(entry.stream) ?? []
      if (entry.seq <= entries.length) return false
      entries.push(entry)
      streams.set(entry.stream, entries)
      return true
    },

    streams: async (prefix, limit) =>
      [...streams]
        .flatMap(([stream, entries]) => (stream.startsWith(prefix) ? entries.slice(-1) : []))
        .map(({ stream, seq, at }) => ({ stream, seq, at }))
        .sort((a, b) => b.at - a.at)
        .slice(0, limit),

    async put(key, value, expiresAt) {
      if (live(key) !== undefined) return false
      records.set(key, { value, expiresAt })
      return true
    },

    get: async (key) => live(key),

    list: async (prefix) =>
      [...records.keys()]
        .filter((key) => key.startsWith(prefix))
        .sort()
        .flatMap((key) => {
          const value = live(key)
          return value === undefined ? [] : [{ key, value }]
        }),

    async remove(key) {
      records.delete(key)
    },

    async close() {},
  }
}
