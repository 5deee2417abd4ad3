import { loadConfig } from '../config/load.ts'
import type { Config } from '../config/schema.ts'
import { resolveHome } from '../home.ts'
import { openStore } from '../store/open.ts'
import { assemble, type Core } from './core.ts'
import { digestOf } from './digest.ts'
import { Journal } from './journal.ts'

export interface GuardOptions {
  /** Default: `$GLOVEBOX_HOME`, else `~/.glovebox`. */
  home?: string | undefined
  /** Used instead of the home's `config.json`. */
  config?: Config | undefined
  /** The workspace of a session for which neither the caller nor the config names one. */
  workspace?: string | undefined
  /** Scan results on other threads, so that one agent's reading never holds up another's decision. */
  threads?: boolean | undefined
  /** Gets a line for each stripped marker and each failure, never content. Default: stderr. */
  log?: ((message: string) => void) | undefined
}

const toStderr = (message: string): void => void process.stderr.write(`glovebox: ${message}\n`)

/** A guard that starts under another config than the last one says so in the receipts. */
function recordPolicy({ store, config }: Core): Promise<void> {
  const journal = new Journal<{ digest?: string }, { digest: string }>(store, {
    initial: () => ({}),
    apply: (last, event) => Object.assign(last, event),
  })
  const digest = digestOf(config)
  return journal.update('policy', (last) =>
    (last.digest ?? digestOf({})) === digest
      ? { value: undefined }
      : {
          value: undefined,
          events: [{ digest }],
          receipts: [{ action: 'policy', facts: { mode: config.mode ?? 'auto' }, content: JSON.stringify(config) }],
        },
  )
}

export async function openCore(options: GuardOptions): Promise<Core> {
  const home = resolveHome(options.home)
  const config = options.config
    ? (await import('../config/parse.ts')).parseConfig(options.config)
    : await loadConfig(home)
  const store = await openStore({ home, url: config.store })
  try {
    const core = await assemble({ home, config, store, log: options.log ?? toStderr }, options.threads)
    await recordPolicy(core)
    return core
  } catch (error) {
    await store.close()
    throw error
  }
}

export async function closeCore({ sessions, store }: Core): Promise<void> {
  await sessions.settled()
  await store.close()
}
