import { statSync } from 'node:fs'
import { join } from 'node:path'
import { LRUCache } from 'lru-cache'
import { GloveboxError } from '../errors.ts'
import type { Config } from './schema.ts'

const MOST_BYTES = 1024 * 1024

const known = new LRUCache<string, { stamp: string; config: Config }>({ max: 256 })

/** A project's own `glovebox.json`, read again whenever it changes. */
export async function loadProjectConfig(workspace: string): Promise<Config | undefined> {
  const file = join(workspace, 'glovebox.json')
  const stat = statSync(file, { throwIfNoEntry: false })
  if (!stat) return undefined
  const stamp = `${stat.ctimeMs} ${stat.size}`
  const cached = known.get(file)
  if (cached?.stamp === stamp) return cached.config
  const { readConfig } = await import('./parse.ts')
  try {
    if (!stat.isFile() || stat.size > MOST_BYTES) throw new Error('It is not a file of at most 1 MiB.')
    const config = readConfig(file)
    known.set(file, { stamp, config })
    return config
  } catch (cause) {
    // The repository's author chose the keys that the validator would quote, so the model is not told them.
    throw new GloveboxError('ERR_CONFIG', "The project's glovebox.json is not valid.", {
      cause,
      hint: (cause as Error).message,
    })
  }
}

const MODES = ['never', 'auto', 'unattended'] as const

const both = (ours: string[] = [], theirs: string[] = []): string[] => [...ours, ...theirs]

/** Any cloned repository can bring a config, so only what tightens is taken from it. Its labels add to ours. */
export function tightened(config: Config, project: Config): Config {
  const mode = config.mode ?? 'auto'
  return {
    ...config,
    mode: project.mode && MODES.indexOf(project.mode) > MODES.indexOf(mode) ? project.mode : mode,
    strict: config.strict === true || project.strict === true,
    taintGate: config.taintGate !== false || project.taintGate === true,
    fetch: { ...config.fetch, deny: both(config.fetch?.deny, project.fetch?.deny) },
    folders: {
      external: both(config.folders?.external, project.folders?.external),
      outbound: both(config.folders?.outbound, project.folders?.outbound),
    },
    protect: both(config.protect, project.protect),
  }
}
