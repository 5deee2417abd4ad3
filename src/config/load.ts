import { existsSync, lstatSync } from 'node:fs'
import { join } from 'node:path'
import type { Config } from './schema.ts'

/** The config in `home`. The validator is loaded only if there is a file to validate. */
export async function loadConfig(home: string): Promise<Config> {
  const file = join(home, 'config.json')
  // A link to nowhere is an error: the defaults would drop all that the config forbids.
  const isThere = existsSync(`${home}/.`) && lstatSync(file, { throwIfNoEntry: false })
  return isThere ? (await import('./parse.ts')).readConfig(file) : {}
}
