import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

export const fixture = (name: string) => fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url))

/** The rows of a JSON-lines fixture. An empty corpus would pass every test, so it is an error. */
export function cases(name: string): any[] {
  const rows = readFileSync(fixture(name), 'utf8').split('\n').filter(Boolean)
  if (rows.length === 0) throw new Error(`${name} holds no cases`)
  return rows.map((row) => JSON.parse(row))
}
