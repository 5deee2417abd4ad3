import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { HOUR_MS } from '../../time.ts'
import { type Fields, fieldsOf } from './wire/json.ts'
import type { Reply, Request } from './wire/message.ts'
import type { Peer } from './wire/peer.ts'
import { CAPABILITIES_KEY, CLIENT_INFO_KEY, isStateless, metaOf, PROGRESS, resultOf } from './wire/protocol.ts'

const ELICIT = 'elicitation/create'
const OWN_KEY = 'glovebox'
const OWN_STATE = 'glovebox:'
/** How long a paused request waits for the client's retry. */
const PAUSE_MS = HOUR_MS

/** What an exchange needs of the connection that it is on. */
export interface Connection {
  readonly peer: Peer
  /** The parameters of the client's `initialize`. */
  readonly greeting: Fields
  readonly paused: Set<Exchange>
  /** Aborts when the client has gone, and so can answer nothing more. */
  readonly gone: AbortSignal
}

/** What stays the same from a request to its retry. */
function substance({ method, params = {} }: Request): unknown {
  const { _meta, inputResponses, requestState, ...rest } = params
  return [method, rest]
}

/** An answer to a question of ours that is no longer waiting counts for nothing, and is not the server's to see. */
function withoutStaleAnswer(request: Request): Request {
  const { inputResponses, requestState, ...params } = request.params ?? {}
  return typeof requestState === 'string' && requestState.startsWith(OWN_STATE) ? { ...request, params } : request
}

/**
 * One thing that a client wants, from its request to the final answer.
 *
 * A stateless client is asked a question by answering its request with `input_required`, and it replies by sending
 * the request again. The handler stays paused here in between, so it reads the same for both generations. Its state
 * never leaves this process: only a retry of the very same request resumes it, and only once.
 */
export class Exchange {
  /** The request that is open now. */
  request: Request
  readonly #connection: Connection
  readonly #cancel = new AbortController()
  #answer: (reply: Promise<Reply> | Reply) => void = () => {}
  #pause: { state: unknown; resume(retry: Request): void } | undefined
  #notices = 0

  constructor(connection: Connection, request: Request) {
    this.#connection = connection
    this.request = withoutStaleAnswer(request)
  }

  get signal(): AbortSignal {
    return this.#cancel.signal
  }

  /** Aborts when there is no point in waiting for a person any more. */
  get abandoned(): AbortSignal {
    return AbortSignal.any([this.signal, this.#connection.gone])
  }

  get clientName(): string {
    return String(this.#declared('clientInfo', CLIENT_INFO_KEY).name)
  }

  get canElicit(): boolean {
    const { elicitation } = this.#declared('capabilities', CAPABILITIES_KEY)
    const modes = fieldsOf(elicitation)
    return Boolean(elicitation) && ('form' in modes || !('url' in modes))
  }

  start(handle: (exchange: Exchange) => Promise<Reply>, signal: AbortSignal): Promise<Reply> {
    const answer = this.#attach(signal)
    const handled = handle(this)
    const finish = () => this.#answer(handled)
    handled.then(finish, finish)
    return answer
  }

  /** Gives nothing unless `retry` is the one that this exchange is waiting for. */
  resume(retry: Request, signal: AbortSignal): Promise<Reply> | undefined {
    const { requestState, inputResponses } = retry.params ?? {}
    const pause = this.#pause
    if (!pause || (requestState ?? inputResponses) === undefined || requestState !== pause.state) return undefined
    if (!isDeepStrictEqual(substance(retry), substance(this.request))) return undefined
    const answer = this.#attach(signal)
    pause.resume(retry)
    return answer
  }

  /** Answers with an `input_required` result. When this settles, `request` is the client's retry. */
  pause(interim: Reply): Promise<void> {
    const { paused } = this.#connection
    return new Promise((resolve, reject) => {
      const end = (retry?: Request) => {
        clearTimeout(expiry)
        paused.delete(this)
        this.#pause = undefined
        this.request = retry ?? this.request
        if (retry) resolve()
        else reject(new Error('The client did not come back.'))
      }
      const expiry = setTimeout(end, PAUSE_MS).unref()
      this.#pause = { state: resultOf(interim).requestState, resume: end }
      paused.add(this)
      this.#answer(interim)
    })
  }

  /** Shows the person a form. Gives the client's result, which is empty if the client could not show it. */
  async elicit(params: Fields): Promise<Fields> {
    const { request } = this
    if (!isStateless(request)) {
      const options = { about: request.id, signal: this.signal }
      return resultOf(await this.#connection.peer.request({ method: ELICIT, params }, options))
    }
    const inputRequests = { [OWN_KEY]: { method: ELICIT, params } }
    await this.pause({
      result: { resultType: 'input_required', inputRequests, requestState: OWN_STATE + randomUUID() },
    })
    const retry = this.request
    this.request = { ...retry, params: { ...request.params, _meta: retry.params?._meta } }
    return fieldsOf(fieldsOf(retry.params?.inputResponses)[OWN_KEY])
  }

  /** Says that the request is still alive, if the client asked to hear so. */
  notice(message: string): void {
    const { progressToken } = metaOf(this.request)
    if (progressToken === undefined || this.#pause) return
    // Progress must only rise, and the server's own count, which may start at 0, is still to come.
    const params = { progressToken, progress: -1e-6 / ++this.#notices, message }
    this.#connection.peer.notify({ method: PROGRESS, params }, this.request.id)
  }

  /** What the client says of itself: on connecting, or in each request. */
  #declared(parameter: string, metaKey: string): Fields {
    return fieldsOf(isStateless(this.request) ? metaOf(this.request)[metaKey] : this.#connection.greeting[parameter])
  }

  #attach(signal: AbortSignal): Promise<Reply> {
    signal.addEventListener('abort', () => this.#cancel.abort(signal.reason))
    return new Promise((resolve) => {
      this.#answer = resolve
    })
  }
}
