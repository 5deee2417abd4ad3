import { statSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Config } from '../config/schema.ts'
import type { Guard } from '../guard/api.ts'

export interface Loaded {
  guard: Guard
  config: Config
  home: string
}

/** The guard that was made from one state of config.json. */
interface Generation {
  stamp: string | undefined
  loaded: Promise<Loaded>
  users: number
}

/** Editors move the old file aside before they write the new one. That gap must not read as "no config". */
const SAVE_GAP_MS = 250

function stampOf(file: string): string | undefined {
  const stats = statSync(file, { throwIfNoEntry: false })
  return stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`
}

/**
 * A guard that follows config.json: the first call after an edit is decided by the new config, while calls under
 * way finish on the old. A config that does not load refuses every call, since the edit may have meant to tighten.
 */
export class LiveGuard {
  readonly #file: string
  readonly #load: () => Promise<Loaded>
  readonly #open = new Set<Generation>()
  #current: Generation | undefined

  constructor(home: string, load: () => Promise<Loaded>) {
    this.#file = join(home, 'config.json')
    this.#load = load
  }

  async use<T>(work: (loaded: Loaded) => T | Promise<T>): Promise<T> {
    return this.#useOf(this.#latest(), work)
  }

  /** For work that nobody asked for. A config that has vanished is not followed, which would remake a deleted home. */
  async useInBackground<T>(work: (loaded: Loaded) => T | Promise<T>): Promise<T> {
    return this.#useOf((stampOf(this.#file) === undefined && this.#current) || this.#latest(), work)
  }

  async #useOf<T>(generation: Generation, work: (loaded: Loaded) => T | Promise<T>): Promise<T> {
    generation.users++
    try {
      return await work(await generation.loaded)
    } finally {
      generation.users--
      this.#retireUnused()
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open].map((generation) => this.#retire(generation)))
  }

  #latest(): Generation {
    const stamp = stampOf(this.#file)
    if (this.#current && this.#current.stamp === stamp) return this.#current
    const vanished = stamp === undefined && this.#current !== undefined
    const generation = { stamp, users: 0, loaded: vanished ? sleep(SAVE_GAP_MS).then(this.#load) : this.#load() }
    // A store that is down or a disk that is full may pass, so the next call tries again.
    generation.loaded.catch(() => {
      generation.stamp = 'failed'
    })
    this.#open.add(generation)
    this.#current = generation
    return generation
  }

  #retireUnused(): void {
    for (const generation of this.#open) {
      if (generation !== this.#current && generation.users === 0) void this.#retire(generation)
    }
  }

  async #retire(generation: Generation): Promise<void> {
    this.#open.delete(generation)
    // A failure to load was already given to each caller.
    await generation.loaded.then(({ guard }) => guard.close()).catch(() => {})
  }
}
