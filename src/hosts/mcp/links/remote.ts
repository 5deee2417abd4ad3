import type { IncomingMessage } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import { GloveboxError } from '../../../errors.ts'
import { packageVersion } from '../../../install.ts'
import { log } from '../log.ts'
import { fieldsOf, parseJson, stringifyJson } from '../wire/json.ts'
import { type Id, isRequest, type Message, type Request, toMessage, withVersion } from '../wire/message.ts'
import type { Connect, Link, LinkEvents, SendOptions } from '../wire/peer.ts'
import { CANCELLED, INITIALIZED, isStateless } from '../wire/protocol.ts'
import { withoutInvalidTools } from './header-parameters.ts'
import { mirroredHeaders, SESSION_HEADER, VERSION_HEADER } from './headers.ts'
import { EVENT_STREAM, httpCall, mediaTypeOf, readBody, readEvents, type StreamPosition } from './http-io.ts'
import { explained, OLD_TRANSPORT, statusError, wantsCredentials } from './remote-errors.ts'

const RETRY_MS = 1_000
const MAX_BACKOFF_MS = 30_000
/** Some servers send no headers on a stream until its first event, and some never answer a DELETE. */
const COURTESY_MS = 1_000

type Headers = Record<string, string>

/** A request on its way, with the means to close its stream. */
interface Flight {
  request: Request
  stream: AbortController
  answered: boolean
}

/** An MCP server behind Streamable HTTP. */
export const remoteServer =
  (url: URL, headers: Headers = {}): Connect =>
  (events) =>
    new RemoteLink(url, headers, events)

class RemoteLink implements Link {
  readonly #url: URL
  readonly #headers: Headers
  readonly #events: LinkEvents
  readonly #flights = new Map<Id, Flight>()
  /** The session's id and version, once the server has given them. */
  #session: Headers = {}
  #initialize: Request | undefined
  /** Messages wait here for the handshake: before it they have no session, and the server no way to ask back. */
  #ready: Promise<unknown> = Promise.resolve()
  #listening = new AbortController()
  #reached = false
  #closed = false

  constructor(url: URL, headers: Headers, events: LinkEvents) {
    this.#url = url
    // Common firewall rules refuse a request that names no agent.
    this.#headers = { 'user-agent': `Glovebox/${packageVersion()}`, ...headers }
    this.#events = events
  }

  send(message: Message | Message[], options: SendOptions = {}): void {
    if (Array.isArray(message)) {
      for (const member of message) this.send(member)
      return
    }
    const method = 'method' in message ? message.method : undefined
    if ('method' in message && method === CANCELLED && this.#abandon(message.params?.requestId as Id)) return
    const flight = isRequest(message) ? { request: message, stream: new AbortController(), answered: false } : undefined
    if (flight) this.#flights.set(flight.request.id, flight)
    if (method === 'initialize') this.#initialize = flight?.request
    // A server may ping during the handshake, and wait for the answer.
    const sent = (method === undefined ? Promise.resolve() : this.#ready)
      .then(() => (flight ? this.#ask(flight, options) : this.#tell(message)))
      .catch((error: unknown) => this.#report(error, flight))
    if (method === 'initialize' || method === INITIALIZED) this.#ready = sent
  }

  close(): void {
    this.#closed = true
    this.#listening.abort()
    for (const { stream } of this.#flights.values()) stream.abort()
    this.#endSession()
      .catch((error: unknown) => log(explained(error, this.#url)))
      .finally(() => this.#events.closed())
  }

  async #endSession(): Promise<void> {
    if (this.#session[SESSION_HEADER]) (await this.#call('DELETE', {}, AbortSignal.timeout(COURTESY_MS))).resume()
  }

  /** Closes a cancelled request's stream. For a stateless request that is the whole of cancelling. */
  #abandon(id: Id): boolean {
    const flight = this.#flights.get(id)
    this.#flights.delete(id)
    flight?.stream.abort()
    return flight !== undefined && isStateless(flight.request)
  }

  async #call(method: string, own: Headers, signal?: AbortSignal, message?: Message): Promise<IncomingMessage> {
    const headers = { ...this.#headers, ...this.#session, accept: `application/json, ${EVENT_STREAM}`, ...own }
    const body = message && stringifyJson(withVersion(message))
    const response = await httpCall(this.#url, { method, headers, ...(signal && { signal }) }, body)
    this.#reached = true
    return response
  }

  #post(message: Message, headers: Headers = {}, signal?: AbortSignal): Promise<IncomingMessage> {
    return this.#call('POST', { 'content-type': 'application/json', ...headers }, signal, message)
  }

  async #tell(message: Message): Promise<void> {
    const session = this.#session
    const response = await this.#post(message, 'method' in message ? mirroredHeaders(message) : {})
    response.resume()
    if (!('method' in message) || message.method !== INITIALIZED) return void this.#renewIfLost(session, response)
    await new Promise<void>((opened) => {
      setTimeout(opened, COURTESY_MS).unref()
      this.#listen(opened).finally(opened)
    })
  }

  async #ask(flight: Flight, { inputSchema }: SendOptions = {}): Promise<void> {
    const { request, stream } = flight
    const post = () => this.#post(request, mirroredHeaders(request, inputSchema), stream.signal)
    if (request.method === 'initialize') this.#session = {}
    const session = this.#session
    let response = await post()
    // A server that has forgotten the session did not run the request.
    if (this.#renewIfLost(session, response)) {
      response.resume()
      await this.#ready
      response = await post()
    }
    const id = response.headers[SESSION_HEADER]
    if (request.method === 'initialize' && typeof id === 'string') this.#session = { [SESSION_HEADER]: id }
    await (isEventStream(response) ? this.#follow(response, flight) : this.#readWhole(response, flight))
  }

  /** Whether `response` says that the server has forgotten `session`. Our client cannot see a 404 to act on it. */
  #renewIfLost(session: Headers, { statusCode }: IncomingMessage): boolean {
    const isLost = statusCode === 404 && SESSION_HEADER in session
    if (isLost && session === this.#session && !this.#closed) this.#ready = this.#reopen()
    return isLost
  }

  async #reopen(): Promise<void> {
    if (!this.#initialize) return
    const request = { ...this.#initialize, id: 'glovebox-reopen' }
    const lost = this.#session
    await this.#ask({ request, stream: new AbortController(), answered: false })
      .then(() => this.#tell({ method: INITIALIZED }))
      .catch((error: unknown) => {
        log(explained(error, this.#url))
        // The server may still be starting. With the old id, the next request meets a 404 and tries again.
        this.#session = { ...lost }
      })
  }

  async #readWhole(response: IncomingMessage, flight: Flight): Promise<void> {
    const { statusCode = 0 } = response
    const body = await readBody(response).finally(() => response.destroy())
    if (mediaTypeOf(response) === 'application/json' && !wantsCredentials(statusCode)) {
      const value = parseJson(body)
      const { error } = fieldsOf(value)
      // A refusal at the HTTP level often has no id, though it can only be about this request.
      const isRpcError = typeof fieldsOf(error).code === 'number'
      if (isRpcError || statusCode < 300) this.#deliver(isRpcError ? { error, id: flight.request.id } : value, flight)
    }
    if (flight.answered) return
    const mayBeOld = flight.request.method === 'initialize' && [400, 404, 405].includes(statusCode)
    throw statusError(statusCode, mayBeOld && (await this.#opensStream(flight)) ? OLD_TRANSPORT : undefined)
  }

  /** A server of 2024 refuses a POST to its URL, and answers a GET with a stream. */
  async #opensStream({ stream }: Flight): Promise<boolean> {
    return isEventStream((await this.#call('GET', {}, stream.signal)).destroy())
  }

  /** Reads a request's stream up to the answer. A server may close it early and expect us to come back. */
  async #follow(first: IncomingMessage, flight: Flight): Promise<void> {
    const { signal } = flight.stream
    const position: StreamPosition = { retryMs: RETRY_MS }
    for (let response = first; isEventStream(response); response = await this.#resume(position, signal)) {
      await new Promise<void>((answered, failed) => {
        readEvents(response, position, (data) => {
          this.#deliver(parseJson(data), flight)
          if (flight.answered) answered()
        }).then(answered, failed)
      })
      if (flight.answered) {
        setTimeout(() => response.complete || response.destroy(), COURTESY_MS).unref()
        return
      }
      if (position.lastEventId === undefined) break
      await sleep(position.retryMs, undefined, { signal })
    }
    throw new GloveboxError('ERR_UPSTREAM', 'The MCP server closed the stream without answering.')
  }

  async #resume({ lastEventId }: StreamPosition, signal: AbortSignal): Promise<IncomingMessage> {
    const response = await this.#call('GET', lastEventId ? { 'last-event-id': lastEventId } : {}, signal)
    return isEventStream(response) ? response : response.resume()
  }

  /** Keeps open the stream for what the server sends unasked, if the server offers one. */
  async #listen(opened: () => void): Promise<void> {
    this.#listening.abort()
    this.#listening = new AbortController()
    const { signal } = this.#listening
    const position: StreamPosition = { retryMs: RETRY_MS }
    const session = this.#session
    let wasOpen = false
    for (let failures = 0; !signal.aborted && !this.#closed; failures++) {
      try {
        const response = await this.#resume(position, signal)
        if (isEventStream(response)) {
          opened()
          wasOpen = true
          failures = 0
          await readEvents(response, position, (data) => this.#events.received(parseJson(data)))
        } else if (!isPassingFault(response)) {
          // A 404 at the first try is from a server that has no route for a GET.
          if (wasOpen) this.#renewIfLost(session, response)
          return
        }
      } catch (error) {
        if (!signal.aborted) log(explained(error, this.#url))
      }
      await sleep(Math.max(position.retryMs, Math.min(RETRY_MS * 2 ** failures, MAX_BACKOFF_MS)), 0, { ref: false })
    }
  }

  #deliver(value: unknown, flight: Flight): void {
    const { id, method } = flight.request
    for (const member of [value].flat().map((sent) => withoutInvalidTools(flight.request, sent))) {
      const message = toMessage(member)
      if (message && !('method' in message) && message.id === id) {
        flight.answered = true
        this.#flights.delete(id)
        const version = fieldsOf('result' in message && message.result).protocolVersion
        if (method === 'initialize' && typeof version === 'string') this.#session[VERSION_HEADER] = version
      }
      this.#events.received(member, id)
    }
  }

  #report(cause: unknown, flight: Flight | undefined): void {
    if (flight?.stream.signal.aborted) return
    const error = explained(cause, this.#url)
    if (!this.#reached || flight?.request.method === 'initialize') {
      this.#events.closed(error)
      return
    }
    // A server of the older generation refuses the probe for the newer one. That is no fault.
    if (flight?.request.method !== 'server/discover') log(error)
    if (!flight) return
    this.#flights.delete(flight.request.id)
    this.#events.failed(error, flight.request.id)
  }
}

/** 409 says that the server has yet to notice that the last stream broke. */
const isPassingFault = ({ statusCode = 0 }: IncomingMessage): boolean => [409, 429, 502, 503, 504].includes(statusCode)

const isEventStream = (response: IncomingMessage): boolean =>
  response.statusCode === 200 && mediaTypeOf(response) === EVENT_STREAM
