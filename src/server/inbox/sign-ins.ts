import { hash, randomBytes } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import { DAY_MS, isLive, MINUTE_MS } from '../../time.ts'

/** An `opened` link goes straight to this user's browser. A `printed` one waits for a person, on any machine. */
export type LinkKind = 'opened' | 'printed'

const CODE_LIFE: Record<LinkKind, number> = { opened: 2 * MINUTE_MS, printed: DAY_MS }
const UNUSED_KEY_LIFE = 30 * DAY_MS
/** A browser wakes a tab in the background as seldom as once a minute. */
const OPEN_MS = 2.5 * MINUTE_MS

const newSecret = (): string => randomBytes(32).toString('base64url')

// Secrets are looked up by digest, so the time that a lookup takes says nothing about them.
const idOf = (secret: string): string => hash('sha256', secret)

/**
 * A link holds a code that works once, since links stay in history and in `ps`. A browser trades it for a key.
 * Both die with the server: whoever takes its port next can read what the browser kept for that origin.
 */
export class SignIns {
  readonly #codes = new LRUCache<string, { kind: LinkKind; until: number }>({ max: 100 })
  readonly #keys = new LRUCache<string, number>({ max: 100 })
  #seenAt = Number.NEGATIVE_INFINITY

  newCode(kind: LinkKind): string {
    const code = newSecret()
    this.#codes.set(idOf(code), { kind, until: Date.now() + CODE_LIFE[kind] })
    return code
  }

  /** A key for a code. Another user's try at an `opened` code does not use it up. */
  redeem(code: string, byOwnUser: boolean): string | undefined {
    const issued = this.#codes.get(idOf(code))
    if (!issued || !isLive(issued.until, CODE_LIFE[issued.kind], Date.now())) return undefined
    if (issued.kind === 'opened' && !byOwnUser) return undefined
    this.#codes.delete(idOf(code))
    const key = newSecret()
    this.#keys.set(idOf(key), Date.now())
    return key
  }

  /** Whether `key` is a signed-in browser's, which then counts as open. */
  accept(key: string): boolean {
    const usedAt = this.#keys.get(idOf(key))
    if (usedAt === undefined || Date.now() - usedAt > UNUSED_KEY_LIFE) return false
    this.#seenAt = Date.now()
    this.#keys.set(idOf(key), this.#seenAt)
    return true
  }

  signOut(key: string): void {
    this.#keys.delete(idOf(key))
  }

  get isInboxOpen(): boolean {
    return this.#keys.size > 0 && isLive(this.#seenAt + OPEN_MS, OPEN_MS, Date.now())
  }
}
