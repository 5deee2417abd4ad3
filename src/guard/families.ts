import { LRUCache } from 'lru-cache'
import type { Taint } from '../policy/verdict.ts'
import type { Store } from '../store/store.ts'
import { Journal } from './journal.ts'

/** As much of a session's reading as matters to those it may have passed it on to. */
export interface Mark {
  taint: Taint
  private: boolean
  sensitive: boolean
  /** What set the taint, and when. */
  cause?: { description: string; at: number } | undefined
}

interface Family {
  mark: Mark
  /** The holder that speaks for this one from here on. */
  next?: string
}

/** A stored format. Each event holds the fields that it replaces. */
type FamilyEvent = Partial<Family>

export const UNMARKED: Mark = { taint: 'clean', private: false, sensitive: false }

const STREAMS = 'holder/'
const RANK: Record<Taint, number> = { clean: 0, tainted: 1, quarantined: 2 }

export const exceeds = (mark: Mark, other: Mark): boolean =>
  RANK[mark.taint] > RANK[other.taint] || (mark.private && !other.private) || (mark.sensitive && !other.sensitive)

export const worstOf = (mark: Mark, other: Mark): Mark => ({
  ...(RANK[other.taint] > RANK[mark.taint] ? other : mark),
  private: mark.private || other.private,
  sensitive: mark.sensitive || other.sensitive,
})

/**
 * The holders of tokens, by public key. Those that ever share a chain or a session are one family, with one taint, so
 * that neither a fresh sub-agent nor a second token is a way to be clean. Any member's key names the family.
 *
 * INVARIANT: a holder only ever points at a lower key, so no race between processes can close a loop.
 */
export class Families {
  readonly #journal: Journal<Family, FamilyEvent>
  /** Pointers never change, so they need no second look at the store. */
  readonly #next = new LRUCache<string, string>({ max: 100_000 })

  constructor(store: Store) {
    this.#journal = new Journal<Family, FamilyEvent>(store, {
      initial: () => ({ mark: UNMARKED }),
      apply: (family, event) => Object.assign(family, event),
    })
  }

  /** True only if these are already one family. It asks nothing of the store, and so may miss that they are. */
  areOne(holders: readonly string[]): boolean {
    return this.#eldestOf(holders).length <= 1
  }

  async unite(holders: readonly string[]): Promise<void> {
    while (!this.areOne(holders)) {
      const [low = '', ...others] = this.#eldestOf(holders).sort()
      await Promise.all(others.map(async (high) => this.#next.set(high, await this.#point(high, low))))
    }
  }

  async markOf(holder: string): Promise<Mark> {
    for (;;) {
      const eldest = this.#eldest(holder)
      const { mark, next } = await this.#journal.read(STREAMS + eldest)
      if (next === undefined) return mark
      this.#next.set(eldest, next)
    }
  }

  /** The worst of these holders' marks, with one look at each family that they are known to be in. */
  async markOfAll(holders: readonly string[]): Promise<Mark> {
    return (await Promise.all(this.#eldestOf(holders).map((holder) => this.markOf(holder)))).reduce(worstOf, UNMARKED)
  }

  /** Adds to a family's mark, durably. */
  async raise(holder: string, mark: Mark): Promise<void> {
    if (exceeds(mark, UNMARKED) && exceeds(mark, await this.markOf(holder)))
      await this.change(holder, (latest) => worstOf(latest, mark))
  }

  async change(holder: string, to: (mark: Mark) => Mark): Promise<void> {
    for (;;) {
      const eldest = this.#eldest(holder)
      const next = await this.#journal.update(STREAMS + eldest, ({ mark, next }) => ({
        value: next,
        events: next === undefined ? [{ mark: to(mark) }] : [],
      }))
      if (next === undefined) return
      this.#next.set(eldest, next)
    }
  }

  /** Makes `high` point at `low`, unless it points somewhere already. Its mark goes with it, and goes first. */
  #point(high: string, low: string): Promise<string> {
    return this.#journal.update(STREAMS + high, async ({ mark, next }) => {
      if (next !== undefined) return { value: next }
      await this.raise(low, mark)
      return { value: low, events: [{ next: low }] }
    })
  }

  #eldestOf(holders: readonly string[]): string[] {
    return [...new Set(holders.map((holder) => this.#eldest(holder)))]
  }

  #eldest(holder: string): string {
    let eldest = holder
    for (let next = this.#next.get(eldest); next !== undefined; next = this.#next.get(eldest)) eldest = next
    if (eldest !== holder) this.#next.set(holder, eldest)
    return eldest
  }
}
