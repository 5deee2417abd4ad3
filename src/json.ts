export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

/** `value` if it is an object, else an empty one. */
export const recordOf = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {})

/** The items of a list as strings, or none if `value` is no list. */
export const stringsIn = (value: unknown): string[] => (Array.isArray(value) ? value.map(String) : [])

/** `table[key]`, where the key comes from outside and may be `constructor`. */
export const own = <T>(table: Readonly<Record<string, T>> | undefined, key: string): T | undefined =>
  table && Object.hasOwn(table, key) ? table[key] : undefined

/** `value` and all that is nested in it, in order and without recursion. `enter` can keep the walk out of a node. */
export function* walk(value: unknown, enter: (node: object) => boolean = () => true): Generator<unknown> {
  const stack = [value]
  const seen = new Set<object>()
  while (stack.length > 0) {
    const node = stack.pop()
    yield node
    if (typeof node !== 'object' || node === null || seen.has(node) || !enter(node)) continue
    seen.add(node)
    for (const child of Object.values(node).reverse()) stack.push(child)
  }
}

/** Every string in `value`, keys included. */
export function stringsOf(value: unknown): string[] {
  const strings: string[] = []
  for (const node of walk(value)) {
    if (typeof node === 'string') strings.push(node)
    else if (isRecord(node)) for (const key of Object.keys(node)) strings.push(key)
  }
  return strings
}

/** The object or array that `value` spells, if it is such a string. Anything else comes back as it is. */
export function parsedIfJson(value: unknown): unknown {
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value
  try {
    return JSON.parse(value)
  } catch {
    return value
  }
}
