import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Config } from './schema.ts'

/** The config in `home`. The validator is loaded only if there is a file to validate. */
export async function loadConfig(home: string): Promise<Config> {
  const file = join(home, 'config.json')
  return existsSync(file) ? (await import('./parse.ts')).readConfig(file) : {}
}
