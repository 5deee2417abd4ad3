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
    async read(stream, after) {
      const entries = streams.get(stream) ?? []
      return entries.slice(entries.findLastIndex(({ seq }) => seq <= after) + 1)
    },

    async append(entry) {
      const entries = streams.get(entry.stream) ?? []
      if (entry.seq <= (entries.at(-1)?.seq ?? 0)) return false
      entries.push(entry)
      streams.set(entry.stream, entries)
      return true
    },

    async trim(stream, seq) {
      const [first, ...rest] = streams.get(stream) ?? []
      if (first && seq > 1) streams.set(stream, [{ ...first, body: '[]' }, ...rest.filter((entry) => entry.seq >= seq)])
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

    keys: async (prefix) =>
      [...records.keys()].filter((key) => key.startsWith(prefix) && live(key) !== undefined).sort(),

    async remove(key) {
      records.delete(key)
    },

    async close() {},
  }
}
