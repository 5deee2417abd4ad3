import { GloveboxError } from '../errors.ts'
import { MAX_REQUEST_BYTES } from './protocol.ts'

export interface CapacityLimits {
  requests: number
  bytes: number
}

export const DEFAULT_CAPACITY: CapacityLimits = { requests: 10_000, bytes: 2 * MAX_REQUEST_BYTES }

const HEAD_BYTES = 64

const TOO_LARGE = new GloveboxError(
  'ERR_INPUT_TOO_LARGE',
  `The request is over the guard's limit of ${MAX_REQUEST_BYTES / 2 ** 20} MiB.`,
)
const FULL = new GloveboxError('ERR_BUSY', "The guard's server is at its capacity.")

/** How much more the server may take on. Every request, half-read ones too, holds a share until it is answered. */
export class Capacity {
  readonly #limits: CapacityLimits
  requests = 0
  bytes = 0
  /** How many requests have been refused. */
  shed = 0

  constructor(limits = DEFAULT_CAPACITY) {
    this.#limits = limits
  }

  get exceeded(): boolean {
    return this.requests > this.#limits.requests || this.bytes > this.#limits.bytes
  }
}

/** A request as it arrives. Once it does not fit, the rest is dropped unread, so memory stays flat under overload. */
export class Intake {
  readonly #capacity: Capacity
  #pieces: Uint8Array[] = []
  #bytes = 0
  #held = true
  #refusal: GloveboxError | undefined
  /** Its first few characters, kept even if it is refused. */
  head = ''

  constructor(capacity: Capacity) {
    this.#capacity = capacity
    capacity.requests++
  }

  add(piece: Uint8Array): void {
    if (this.#refusal) return
    if (this.head.length < HEAD_BYTES) this.head += String.fromCharCode(...piece.subarray(0, HEAD_BYTES))
    this.#pieces.push(piece)
    this.#bytes += piece.length
    this.#capacity.bytes += piece.length
    if (this.#bytes > MAX_REQUEST_BYTES) this.#refusal = TOO_LARGE
    else if (this.#capacity.exceeded) this.#refusal = FULL
    else return
    this.#capacity.shed++
    this.release()
  }

  /** The whole request, once. Throws if it was refused. */
  text(): string {
    if (this.#refusal) throw this.#refusal
    return Buffer.concat(this.#pieces.splice(0)).toString()
  }

  release(): void {
    if (!this.#held) return
    this.#held = false
    this.#pieces = []
    this.#capacity.requests--
    this.#capacity.bytes -= this.#bytes
  }
}
