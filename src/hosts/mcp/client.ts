import { setTimeout as sleep } from 'node:timers/promises'
import { type Connection, Exchange } from './exchange.ts'
import { type Fields, fieldsOf } from './wire/json.ts'
import type { Notification, Reply, Request } from './wire/message.ts'
import { type Connect, Peer } from './wire/peer.ts'

/** How long answers may still go out once the connection is ending. */
const LAST_ANSWERS_MS = 15_000

export interface ClientHandlers {
  request(exchange: Exchange): Promise<Reply>
  notification?(notification: Notification): void
}

/** The MCP client that we serve. */
export class Client implements Connection {
  readonly peer: Peer
  readonly paused = new Set<Exchange>()
  greeting: Fields = {}
  readonly #handlers: ClientHandlers
  readonly #gone = new AbortController()

  constructor(connect: Connect, handlers: ClientHandlers) {
    this.#handlers = handlers
    this.peer = new Peer(connect, {
      request: (request, signal) => this.#serve(request, signal),
      notification: (notification) => handlers.notification?.(notification),
    })
  }

  get gone(): AbortSignal {
    return this.#gone.signal
  }

  /** Gives up on calls that wait for a person, lets the others finish, and closes. */
  async close(): Promise<void> {
    this.#gone.abort()
    await Promise.race([this.peer.answered(), sleep(LAST_ANSWERS_MS, undefined, { ref: false })])
    this.peer.close()
  }

  #serve(request: Request, signal: AbortSignal): Promise<Reply> {
    if (request.method === 'initialize') this.greeting = fieldsOf(request.params)
    for (const exchange of this.paused) {
      const resumed = exchange.resume(request, signal)
      if (resumed) return resumed
    }
    return new Exchange(this, request).start(this.#handlers.request, signal)
  }
}
