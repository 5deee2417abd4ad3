import type { Facts } from './events.ts'

/** The facts that a session has gathered, indexed so that no decision walks them. */
export interface Memory {
  private: boolean
  sensitive: boolean
  items: Map<string, NonNullable<Facts['items']>[number]>
  /** Item keys by name. A name that two items bear names neither, since one may be planted. */
  itemsByName: Map<string, Set<string>>
  /** Item keys by participant. */
  itemsByPerson: Map<string, Set<string>>
  addressesByName: Map<string, Set<string>>
  namesByAddress: Map<string, Set<string>>
  directory: Set<string>
  fetched: Set<string>
  links: Set<string>
  memberLinks: Set<string>
  values: Set<string>
  handles: Set<string>
  found: Set<string>
}

export const emptyMemory = (): Memory => ({
  private: false,
  sensitive: false,
  items: new Map(),
  itemsByName: new Map(),
  itemsByPerson: new Map(),
  addressesByName: new Map(),
  namesByAddress: new Map(),
  directory: new Set(),
  fetched: new Set(),
  links: new Set(),
  memberLinks: new Set(),
  values: new Set(),
  handles: new Set(),
  found: new Set(),
})

/** These only ever spare a question, so a long session may forget their oldest. */
const VOUCHING = ['directory', 'fetched', 'links', 'memberLinks', 'values', 'handles'] as const
const SETS = [...VOUCHING, 'found'] as const
const MOST_VOUCHING = 50_000

function forgetOldest(values: Set<string>): void {
  for (const oldest of values) {
    if (values.size <= MOST_VOUCHING) return
    values.delete(oldest)
  }
}

function index(map: Map<string, Set<string>>, key: string, value: string): void {
  map.set(key, (map.get(key) ?? new Set<string>()).add(value))
}

export function remember(memory: Memory, facts: Facts): void {
  memory.private ||= facts.private === true
  memory.sensitive ||= facts.sensitive === true
  for (const set of SETS) for (const value of facts[set] ?? []) memory[set].add(value)
  for (const set of VOUCHING) if (facts[set]) forgetOldest(memory[set])
  for (const item of facts.items ?? []) {
    // The first sighting stands: a later result cannot rename an item into one that the user named.
    if (!memory.items.has(item.key)) memory.items.set(item.key, { ...item })
    index(memory.itemsByName, item.name, item.key)
    for (const person of item.people ?? []) index(memory.itemsByPerson, person, item.key)
  }
  for (const key of facts.shared ?? []) {
    const item = memory.items.get(key)
    if (item) item.alone = false
  }
  for (const { name, address } of facts.contacts ?? []) {
    index(memory.addressesByName, name, address)
    index(memory.namesByAddress, address, name)
  }
}
