import { GloveboxError } from '../errors.ts'
import { MAX_REQUEST_BYTES } from './protocol.ts'

export interface CapacityLimits {
  requests: number
  bytes: number
}

export const DEFAULT_CAPACITY: CapacityLimits = { requests: 10_000, bytes: 3 * MAX_REQUEST_BYTES }

/** What the requests of one connection, or of one session, hold between them. */
export class Share {
  requests = 0
  bytes = 0
}

const HEAD_BYTES = 64

const TOO_LARGE = new GloveboxError(
  'ERR_INPUT_TOO_LARGE',
  `The request is over the guard's limit of ${MAX_REQUEST_BYTES / 2 ** 20} MiB.`,
)
const FULL = new GloveboxError('ERR_BUSY', "The guard's server is at its capacity.")

/**
 * How much more the server may take on. Every request, half-read ones too, holds a part until it is answered.
 *
 * INVARIANT: no connection and no session takes more than it leaves free. So one gets half at most, and whoever
 * holds little is still served while others flood (Choudhury and Hahne's dynamic thresholds).
 */
export class Capacity extends Share {
  readonly #limits: CapacityLimits
  /** The shares of the sessions that hold any. */
  readonly sessions = new Map<string, Share>()
  /** How many requests have been refused. */
  shed = 0

  constructor(limits = DEFAULT_CAPACITY) {
    super()
    this.#limits = limits
  }

  /** Whether a share, with its newest request counted, is fair. A first request may take the last place. */
  allows({ requests, bytes }: Share): boolean {
    return requests - 1 <= this.#limits.requests - this.requests && bytes <= this.#limits.bytes - this.bytes
  }
}

/** A request as it arrives. Once it does not fit, the rest is dropped unread, so memory stays flat under overload. */
export class Intake {
  readonly #capacity: Capacity
  readonly #connection: Share
  /** All that count this request. */
  readonly #shares: Share[]
  #session: string | undefined
  #pieces: Buffer[] = []
  #refusal: GloveboxError | undefined
  bytes = 0
  /** Its first few characters, kept even if it is refused. */
  head = ''

  constructor(capacity: Capacity, connection = new Share()) {
    this.#capacity = capacity
    this.#connection = connection
    this.#shares = [capacity, connection]
    for (const share of this.#shares) share.requests++
  }

  add(piece: Buffer): void {
    if (this.#refusal) return
    if (this.head.length < HEAD_BYTES) this.head += piece.toString('latin1', 0, HEAD_BYTES)
    this.#pieces.push(piece)
    this.bytes += piece.length
    for (const share of this.#shares) share.bytes += piece.length
    if (this.bytes > MAX_REQUEST_BYTES) this.#refuse(TOO_LARGE)
    else if (!this.#capacity.allows(this.#connection)) this.#refuse(FULL)
  }

  /** The whole request, once. Throws if it was refused. */
  take(): Buffer[] {
    if (this.#refusal) throw this.#refusal
    return this.#pieces.splice(0)
  }

  /** Counts it against the session that it turns out to be for, over any number of connections. Throws if it is unfair. */
  charge(session: string): void {
    const share = this.#capacity.sessions.get(session) ?? new Share()
    this.#capacity.sessions.set(session, share)
    this.#session = session
    this.#shares.push(share)
    share.requests++
    share.bytes += this.bytes
    if (!this.#capacity.allows(share)) throw this.#refuse(FULL)
  }

  release(): void {
    this.#pieces = []
    for (const share of this.#shares.splice(0)) {
      share.requests--
      share.bytes -= this.bytes
    }
    const { sessions } = this.#capacity
    if (this.#session !== undefined && sessions.get(this.#session)?.requests === 0) sessions.delete(this.#session)
  }

  #refuse(refusal: GloveboxError): GloveboxError {
    this.#refusal = refusal
    this.#capacity.shed++
    this.release()
    return refusal
  }
}
