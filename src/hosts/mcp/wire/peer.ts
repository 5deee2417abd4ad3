import { randomUUID } from 'node:crypto'
import { GloveboxError, messageOf } from '../../../errors.ts'
import { log } from '../log.ts'
import { fieldsOf } from './json.ts'
import {
  failure,
  type Id,
  INTERNAL_ERROR,
  INVALID_REQUEST,
  isId,
  isRequest,
  type Message,
  type Notification,
  type Reply,
  type Request,
  type Response,
  toMessage,
} from './message.ts'
import { CANCELLED, isSubscription } from './protocol.ts'

/** The silence after which a line that was no message is taken to have been the answer. */
export const GARBLED_MS = 10_000

export interface SendOptions {
  /** The far side's request that this message belongs to. HTTP picks the stream by it. */
  about?: Id | undefined
  /** For a tool call: the schema that says which arguments HTTP repeats as headers. */
  inputSchema?: unknown
}

/** A transport. It moves messages and knows nothing of what they mean to the guard. */
export interface Link {
  send(message: Message | Message[], options?: SendOptions): void
  /** Ends the link. `closed` follows, if it has not come already. */
  close(): void
}

export interface LinkEvents {
  /** `about` is our request on whose stream the value came. */
  received(value: unknown, about?: Id): void
  /** No answer will come to this request, or to any that is open. */
  failed(error: GloveboxError, id?: Id): void
  /** Something came that is no message. It may have been a stray print, or all the answer that there will be. */
  garbled(error: GloveboxError): void
  /** Nothing more will come. */
  closed(error?: GloveboxError): void
  /** Nobody is left to take the answers that we still owe. */
  dropped(): void
}

export type Connect = (events: LinkEvents) => Link

export interface Handlers {
  request(request: Request, signal: AbortSignal, about?: Id): Promise<Reply>
  notification(notification: Notification, about?: Id): void
}

/** One end of a JSON-RPC connection. It pairs requests with replies, and cancellations with abort signals. */
export class Peer {
  /** Settles when the far side has gone, with the cause if that was a failure. */
  readonly closed: Promise<GloveboxError | undefined>
  readonly #link: Link
  readonly #handlers: Handlers
  readonly #asked = new Map<Id, { method: string; settle(outcome: Reply | Error): void }>()
  readonly #serving = new Map<Id, { request: Request; cancel: AbortController }>()
  readonly #answers = new Set<Promise<void>>()
  #gone: GloveboxError | undefined
  #silence: NodeJS.Timeout | undefined

  constructor(connect: Connect, handlers: Handlers) {
    this.#handlers = handlers
    let settle: (error?: GloveboxError) => void
    this.closed = new Promise((resolve) => {
      settle = resolve
    })
    this.#link = connect({
      received: (value, about) => this.#receive(value, about),
      failed: (error, id) => this.#fail(error, id),
      garbled: (error) => this.#failIfSilent(error),
      closed: (error) => {
        this.#gone ??= error ?? new GloveboxError('ERR_UPSTREAM', 'The connection has closed.')
        this.#fail(this.#gone)
        settle(error)
      },
      dropped: () => this.close(),
    })
  }

  /** The far side's requests that have no answer yet. */
  get open(): Request[] {
    return [...this.#serving.values()].map(({ request }) => request)
  }

  /** A relayed request keeps its id. One of our own gets an id that neither side can guess or collide with. */
  request(call: Notification & { id?: Id }, options: SendOptions & { signal?: AbortSignal } = {}): Promise<Reply> {
    const { id = `glovebox-${randomUUID()}` } = call
    const { signal, about } = options
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted()
      if (this.#gone) throw this.#gone
      const cancel = () => {
        const reason = typeof signal?.reason === 'string' ? signal.reason : undefined
        // MCP forbids cancelling the handshake.
        if (call.method !== 'initialize') this.notify({ method: CANCELLED, params: { requestId: id, reason } }, about)
        settle(signal?.reason instanceof Error ? signal.reason : new Error('The request was cancelled.'))
      }
      const settle = (outcome: Reply | Error) => {
        this.#asked.delete(id)
        signal?.removeEventListener('abort', cancel)
        if (outcome instanceof Error) reject(outcome)
        else resolve(outcome)
      }
      this.#asked.set(id, { method: call.method, settle })
      signal?.addEventListener('abort', cancel)
      try {
        this.#link.send({ ...call, id }, options)
      } catch (error) {
        settle(error as Error)
      }
    })
  }

  notify(notification: Notification, about?: Id): void {
    this.#link.send(notification, { about })
  }

  /** Settles when every request received so far has been answered, but for subscriptions. */
  async answered(): Promise<void> {
    await Promise.all(this.#answers)
  }

  close(): void {
    for (const { cancel } of this.#serving.values()) cancel.abort()
    this.#link.close()
  }

  #fail(error: GloveboxError, id?: Id): void {
    for (const key of id === undefined ? [...this.#asked.keys()] : [id]) this.#asked.get(key)?.settle(error)
  }

  /** Silence means nothing on a subscription, or while the far side waits for an answer of ours. */
  #failIfSilent(error: GloveboxError): void {
    clearTimeout(this.#silence)
    if (this.#serving.size > 0) return
    const waiting = [...this.#asked.values()].filter(({ method }) => !isSubscription(method))
    this.#silence = setTimeout(() => {
      for (const [id, asked] of this.#asked) if (waiting.includes(asked)) this.#fail(error, id)
    }, GARBLED_MS).unref()
  }

  #receive(value: unknown, about?: Id): void {
    clearTimeout(this.#silence)
    const batch = Array.isArray(value) && value.length > 0
    const members: unknown[] = batch ? value : [value]
    const answer = Promise.all(members.map((member) => this.#handle(member, about)))
      .then((answers) => {
        const responses = answers.filter((response) => response !== undefined)
        if (responses[0]) this.#link.send(batch ? responses : responses[0])
      })
      .catch(log)
      .finally(() => this.#answers.delete(answer))
    if (!isSubscription(String(fieldsOf(value).method))) this.#answers.add(answer)
  }

  async #handle(value: unknown, about?: Id): Promise<Response | undefined> {
    const message = toMessage(value)
    if (!message) return this.#reject(value)
    if (isRequest(message)) return this.#serve(message, about)
    if (!('method' in message)) {
      const { id, ...reply } = message
      if (id !== null) this.#asked.get(id)?.settle(reply)
    } else if (message.method === CANCELLED) this.#cancel(message, about)
    else this.#handlers.notification(message, about)
    return undefined
  }

  #cancel(notification: Notification, about?: Id): void {
    const id = notification.params?.requestId
    if (!isId(id)) return
    const served = this.#serving.get(id)
    if (served) served.cancel.abort(notification.params?.reason)
    // On stdio, a server ends a subscription by cancelling the request that opened it.
    else if (this.#asked.has(id)) this.#handlers.notification(notification, about)
  }

  #reject(value: unknown): Response | undefined {
    const { id, method } = fieldsOf(value)
    if (method === undefined && isId(id)) {
      this.#fail(new GloveboxError('ERR_UPSTREAM', 'The answer held neither a result nor an error.'), id)
      return undefined
    }
    return { id: isId(id) ? id : null, ...failure(INVALID_REQUEST, 'This is not a JSON-RPC message.') }
  }

  async #serve(request: Request, about?: Id): Promise<Response | undefined> {
    const { id } = request
    // Two open requests under one id would let the answer to one be read by the rules of the other.
    if (this.#serving.has(id)) return { id, ...failure(INVALID_REQUEST, 'A request with this id is still open.') }
    const cancel = new AbortController()
    this.#serving.set(id, { request, cancel })
    const reply = await this.#handlers
      .request(request, cancel.signal, about)
      .catch((error: unknown) => failure(INTERNAL_ERROR, `Glovebox: ${messageOf(error)}`))
    this.#serving.delete(id)
    return cancel.signal.aborted ? undefined : { id, ...reply }
  }
}
