import { isRecord, parsedIfJson } from '../json.ts'

export const WITHHELD_ITEM =
  '[Withheld by Glovebox: this item holds orders aimed at the agent. The user can look at it.]'

const MOST_DEPTH = 4
/** Where one mail ends and the next begins, in a listing that is plain text. */
const NEXT_RECORD = /(?<=\n\r?\n|\n-{3,80}\r?\n)(?=(?:From|ID|Message-ID|Subject|Date): )/

/** A result that lists separate items, so that one can be held back and the rest delivered. */
export interface Listing {
  items: unknown[]
  without(withheld: ReadonlySet<unknown>): unknown
}

const holdsList = (value: unknown): boolean =>
  isRecord(value) && Object.values(value).some((field) => Array.isArray(field) && field.some(isRecord))

/** Rebuilds `value` with `change` applied to each element of its outermost lists. */
function mapItems(value: unknown, change: (item: unknown) => unknown, depth = 0): unknown {
  if (depth > MOST_DEPTH) return value
  if (Array.isArray(value))
    return value.map((item) =>
      value.length === 1 && holdsList(item) ? mapItems(item, change, depth + 1) : change(item),
    )
  if (!isRecord(value)) return value
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, mapItems(field, change, depth + 1)]))
}

/** The item in its own shape, with all prose gone. Ids, dates and addresses stay, so that it can still be reported. */
const blanked = (item: unknown): unknown =>
  typeof item === 'string'
    ? WITHHELD_ITEM
    : JSON.parse(JSON.stringify(item), (_, field) =>
        typeof field === 'string' && !/^[\w.:@+/=-]{0,64}$/.test(field) ? WITHHELD_ITEM : field,
      )

export function listingOf(result: unknown): Listing {
  const value = parsedIfJson(result)
  if (typeof value === 'string') {
    const items = value.split(NEXT_RECORD)
    return {
      items,
      without: (withheld) => items.map((item) => (withheld.has(item) ? `${WITHHELD_ITEM}\n\n` : item)).join(''),
    }
  }
  const items: unknown[] = []
  mapItems(value, (item) => items.push(item))
  return {
    items,
    without(withheld) {
      const rest = mapItems(value, (item) => (withheld.has(item) ? blanked(item) : item))
      return typeof result === 'string' ? JSON.stringify(rest) : rest
    },
  }
}
