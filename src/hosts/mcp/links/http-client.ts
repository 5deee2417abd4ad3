import { randomUUID } from 'node:crypto'
import type { ServerResponse } from 'node:http'
import { type Fields, fieldsOf, mapFields, stringifyJson } from '../wire/json.ts'
import {
  type Id,
  INVALID_REQUEST,
  isId,
  isRequest,
  METHOD_NOT_FOUND,
  type Message,
  type Request,
  withVersion,
} from '../wire/message.ts'
import type { Connect, LinkEvents } from '../wire/peer.ts'
import {
  CANCELLED,
  HEADER_MISMATCH,
  isSubscription,
  LOG_LEVEL_KEY,
  MISSING_CAPABILITY,
  metaOf,
  SUBSCRIPTION_KEY,
  UNSUPPORTED_VERSION,
} from '../wire/protocol.ts'
import { listedTools } from './header-parameters.ts'
import { EVENT_STREAM } from './http-io.ts'

/** The errors for which the stateless generation requires an HTTP status. */
const STATUS_OF_ERROR = new Map<unknown, number>([
  [INVALID_REQUEST, 400],
  [METHOD_NOT_FOUND, 404],
  [HEADER_MISMATCH, 400],
  [MISSING_CAPABILITY, 400],
  [UNSUPPORTED_VERSION, 400],
])

/** Messages kept for a client that has no stream open. */
const MAX_BACKLOG = 100
const KEEP_ALIVE_MS = 15_000

export function sendJson(response: ServerResponse, status: number, message: Message): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(stringifyJson(withVersion(message)))
}

function openStream(response: ServerResponse): void {
  if (response.headersSent) return
  response.writeHead(200, { 'content-type': EVENT_STREAM, 'cache-control': 'no-cache' }).flushHeaders()
}

/** Clients give up on a response that stays silent, and a person may take minutes to answer. */
function keepAlive(response: ServerResponse): void {
  const timer = setInterval(() => {
    if (response.writableEnded) return
    openStream(response)
    response.write(':\n\n')
  }, KEEP_ALIVE_MS)
  response.on('close', () => clearInterval(timer))
}

function sendEvent(response: ServerResponse, message: Message): void {
  openStream(response)
  response.write(`event: message\ndata: ${stringifyJson(withVersion(message))}\n\n`)
}

/** Stateless clients share one server and pick the same ids, so a request goes by an alias while it is with us. */
function aliased(request: Request): Request {
  const id = randomUUID()
  const meta = metaOf(request)
  const _meta = 'progressToken' in meta ? { ...meta, progressToken: id } : meta
  return { ...request, id, params: { ...request.params, _meta } }
}

function unaliased(message: Message, alias: Id, original: Request): Message {
  const restore = (value: unknown, key: string): unknown => {
    if (key === 'params' || key === 'result' || key === '_meta') return mapFields(fieldsOf(value), restore)
    if (value !== alias) return value
    if (key === 'progressToken') return metaOf(original).progressToken
    return key === 'id' || key === 'requestId' || key === SUBSCRIPTION_KEY ? original.id : value
  }
  return mapFields(message as Fields, restore) as unknown as Message
}

/** The HTTP streams of one session, or of all stateless requests, as one link to a client. */
export class HttpClient {
  readonly #stateless: boolean
  readonly #open = new Map<Id, { request: Request; response: ServerResponse }>()
  /** The input schemas that were last listed, by tool. */
  readonly #schemas = new Map<unknown, unknown>()
  #events: LinkEvents | undefined
  #standing: ServerResponse | undefined
  #backlog: Message[] = []

  constructor(stateless: boolean) {
    this.#stateless = stateless
  }

  readonly connect: Connect = (events) => {
    this.#events = events
    return {
      send: (message, options) => {
        for (const member of [message].flat()) this.#send(member, options?.about)
      },
      close: () => this.close(),
    }
  }

  get idle(): boolean {
    return this.#open.size === 0 && !this.#standing
  }

  /** The schema from which a client was to make a call's headers. */
  schemaFor({ method, params }: Request): unknown {
    return method === 'tools/call' ? this.#schemas.get(params?.name) : undefined
  }

  /** False if the messages reuse the id of an open request. Then none of them is taken. */
  post(messages: Message[], response: ServerResponse): boolean {
    const ids = messages.filter(isRequest).map(({ id }) => id)
    if (new Set(ids).size < ids.length || ids.some((id) => this.#open.has(id))) return false
    if (ids.length === 0) response.writeHead(202).end()
    else if (!this.#stateless) openStream(response)
    keepAlive(response)
    const entered = messages.map((message) => (isRequest(message) ? this.#enter(message, response) : message))
    for (const message of entered) {
      this.#events?.received(message)
      if ('method' in message && message.method === CANCELLED) this.#leave(message.params?.requestId as Id)
    }
    return true
  }

  /** Takes the stream for messages that belong to no request. */
  listen(response: ServerResponse): void {
    this.#standing?.end()
    this.#standing = response.on('close', () => {
      if (this.#standing === response) this.#standing = undefined
    })
    openStream(response)
    keepAlive(response)
    for (const message of this.#backlog.splice(0)) sendEvent(response, message)
  }

  close(): void {
    this.#standing?.end()
    this.#standing = undefined
    for (const id of this.#open.keys()) this.#abandon(id)
    this.#events?.closed()
  }

  #enter(request: Request, response: ServerResponse): Request {
    const entered = this.#stateless ? aliased(request) : request
    this.#open.set(entered.id, { request, response })
    // Streams cannot be resumed here, so nobody could receive the answer, or be asked about the call.
    response.on('close', () => this.#open.get(entered.id)?.response === response && this.#abandon(entered.id))
    return entered
  }

  #abandon(id: Id): void {
    this.#leave(id)
    this.#events?.received({ method: CANCELLED, params: { requestId: id } })
  }

  #leave(id: Id): void {
    const response = this.#open.get(id)?.response
    this.#open.delete(id)
    if (![...this.#open.values()].some((other) => other.response === response)) response?.end()
  }

  #send(message: Message, about: Id | undefined): void {
    const isAnswer = !('method' in message)
    const id = 'method' in message ? (about ?? this.#requestNamedIn(message.params)) : message.id
    const open = isId(id) && this.#open.get(id)
    if (!open) {
      if (!isAnswer && !this.#stateless) this.#sendUnrelated(message)
      return
    }
    for (const { name, inputSchema } of listedTools(open.request, message) ?? []) this.#schemas.set(name, inputSchema)
    const restored = this.#stateless ? unaliased(message, id, open.request) : message
    if (!isAnswer || open.response.headersSent) sendEvent(open.response, restored)
    else sendJson(open.response, STATUS_OF_ERROR.get('error' in message && message.error.code) ?? 200, restored)
    if (isAnswer) this.#leave(id)
  }

  /** A server on stdio has no streams to show which request a message is about. */
  #requestNamedIn(params: Fields = {}): unknown {
    const { progressToken, requestId, _meta } = params
    const open = [...this.#open]
    if (this.#stateless) {
      // A log line names no request. It belongs to one that asked for logs, and never to a subscription.
      const logged = open.filter(
        ([, { request }]) => LOG_LEVEL_KEY in metaOf(request) && !isSubscription(request.method),
      )
      return fieldsOf(_meta)[SUBSCRIPTION_KEY] ?? progressToken ?? requestId ?? (logged.length === 1 && logged[0]?.[0])
    }
    return progressToken !== undefined && open.find(([, it]) => metaOf(it.request).progressToken === progressToken)?.[0]
  }

  #sendUnrelated(message: Message): void {
    const stream = this.#standing ?? [...this.#open.values()].at(-1)?.response
    if (stream) sendEvent(stream, message)
    else this.#backlog = [...this.#backlog.slice(1 - MAX_BACKLOG), message]
  }
}
