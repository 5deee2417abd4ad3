import { randomUUID } from 'node:crypto'
import { messageOf } from '../../errors.ts'
import type { Session } from '../../guard/api.ts'
import { systemPrompt } from '../../scan/system-prompt.ts'
import { Catalog } from './catalog.ts'
import { Client } from './client.ts'
import type { Exchange } from './exchange.ts'
import { type Intent, insteadOfResult, type Offers, pass } from './gate.ts'
import { intentOf } from './intent.ts'
import { log } from './log.ts'
import { type Subject, screenMessage } from './screen/screen.ts'
import { type Fields, fieldsOf, isFields } from './wire/json.ts'
import { failure, type Id, INVALID_PARAMS, type Notification, type Reply, type Request } from './wire/message.ts'
import { type Connect, Peer } from './wire/peer.ts'
import { isStateless, LISTEN, resultOf, SUBSCRIPTION_KEY, TOOLS_CHANGED } from './wire/protocol.ts'

const MAX_TASKS = 1_000

export interface GatewayOptions {
  session: Session
  /** The server's name, as the user gave it. Labels and pins are kept under it. */
  server: string
  client: Connect
  upstream: Connect
  offers?: Offers | undefined
}

/** Relays MCP between a client and a server until one of them leaves. Throws if the server failed. */
export const runGateway = (options: GatewayOptions): Promise<void> => new Gateway(options).run()

class Gateway {
  readonly #session: Session
  readonly #server: string
  readonly #client: Client
  readonly #upstream: Peer
  readonly #catalog: Catalog
  readonly #offers: Offers
  /** The call behind each task, whose result comes later under another method. Oldest first. */
  readonly #tasks = new Map<unknown, Subject>()
  /** Notifications are screened side by side but leave in order, and no answer overtakes them. */
  #notified: Promise<unknown> = Promise.resolve()
  #initialized = false

  constructor({ session, server, client, upstream, offers = () => true }: GatewayOptions) {
    this.#offers = offers
    this.#session = session
    this.#server = server
    this.#upstream = new Peer(upstream, {
      request: (request, signal, about) => this.#serverRequest(request, signal, about),
      notification: (notification, about) => this.#serverNotification(notification, about),
    })
    this.#client = new Client(client, {
      request: (exchange) => this.#clientRequest(exchange),
      notification: (notification) => this.#clientNotification(notification),
    })
    this.#catalog = new Catalog(session, server, this.#upstream, () => this.#announceTools())
  }

  async run(): Promise<void> {
    await Promise.race([this.#client.peer.closed, this.#upstream.closed])
    await this.#client.close()
    this.#catalog.close()
    this.#upstream.close()
    const failure = await this.#upstream.closed
    if (failure) throw failure
  }

  #clientNotification(notification: Notification): void {
    // A server may run a call that has no id, and there would be no way to ask about it or to refuse.
    if (intentOf(notification)) log('A call without an id was dropped.')
    else this.#upstream.notify(notification)
  }

  async #clientRequest(exchange: Exchange): Promise<Reply> {
    const { request } = exchange
    const intent = intentOf(request)
    if (typeof intent === 'string') return failure(INVALID_PARAMS, intent)
    if (intent) {
      const failed = (error: unknown) => insteadOfResult(exchange.request, `Glovebox: ${messageOf(error)}`)
      return this.#call(exchange, intent).catch(failed)
    }
    if (request.method === 'initialize' || request.method === 'server/discover') return this.#introduce(exchange)
    if (request.method === 'tools/list') return this.#listTools(exchange)
    return this.#screenReply(request, await this.#forward(exchange), this.#subjectOf(request))
  }

  async #call(exchange: Exchange, intent: Intent): Promise<Reply> {
    const { request } = exchange
    const tool = request.method === 'tools/call' ? await this.#catalog.definition(intent.tool, request) : {}
    if (tool === 'withheld') {
      return insteadOfResult(request, 'Glovebox withholds this tool: the user has not accepted its definition.')
    }
    const annotations = isFields(tool.annotations) ? tool.annotations : intent.annotations
    const passage = await pass(this.#session, exchange, { ...intent, annotations, server: this.#server })
    if ('refusal' in passage) return insteadOfResult(exchange.request, passage.refusal)

    // One decision covers every round in which the server asks the client for more.
    const subject = { call: passage.call, outputSchema: tool.outputSchema }
    for (;;) {
      const reply = await this.#forward(exchange, tool.inputSchema)
      const { resultType, task, taskId = fieldsOf(task).taskId } = resultOf(reply)
      if (taskId !== undefined) this.#rememberTask(taskId, subject)
      const interim = resultType === 'input_required'
      const screened = await this.#screenReply(exchange.request, reply, interim ? anew(subject) : subject)
      if (resultOf(screened).resultType !== 'input_required') return screened
      await exchange.pause(screened)
    }
  }

  #introduce(exchange: Exchange): Promise<Reply> {
    const legacy = !isStateless(exchange.request)
    this.#initialized ||= legacy
    return this.#withReviewed(exchange, 'instructions', async (instructions, { capabilities }) => {
      const reviewed = await this.#catalog.instructions(instructions)
      const { tools } = fieldsOf(capabilities)
      // The list changes when a person accepts a withheld tool, whatever the server says of its own.
      const announces = legacy && isFields(tools)
      return {
        instructions: reviewed ? `${reviewed}\n\n${systemPrompt}` : systemPrompt,
        ...(announces && { capabilities: { ...fieldsOf(capabilities), tools: { ...tools, listChanged: true } } }),
      }
    })
  }

  #listTools(exchange: Exchange): Promise<Reply> {
    return this.#withReviewed(exchange, 'tools', async (offered, { ttlMs }) => {
      const tools = await this.#catalog.page(offered)
      const incomplete = Array.isArray(offered) && tools.length < offered.length
      const listed = tools.filter(({ name }) => this.#offers({ server: this.#server, tool: String(name) }))
      return { tools: listed, ...(incomplete && ttlMs !== undefined && { ttlMs: 0 }) }
    })
  }

  /** Relays a request whose result has one field that is reviewed and pinned. The rest is screened as usual. */
  async #withReviewed(exchange: Exchange, key: string, review: (value: unknown, rest: Fields) => Promise<Fields>) {
    const { request } = exchange
    const reply = await this.#forward(exchange)
    const { [key]: value, ...rest } = resultOf(reply)
    const screened = await this.#screenReply(
      request,
      'error' in reply ? reply : { result: rest },
      this.#subjectOf(request),
    )
    if ('error' in screened) return screened
    const result = resultOf(screened)
    // What is listed depends on this guard's pins and token, so no cache may share it.
    return {
      result: { ...result, ...('cacheScope' in result && { cacheScope: 'private' }), ...(await review(value, result)) },
    }
  }

  async #forward({ request, signal }: Exchange, inputSchema?: unknown): Promise<Reply> {
    const reply = await this.#upstream.request(request, { signal, inputSchema })
    await this.#notified
    return reply
  }

  async #screenReply(request: Request, reply: Reply, subject: Subject): Promise<Reply> {
    const screened = await screenMessage(this.#session, request.method, reply, {
      ...subject,
      stateless: isStateless(request),
    })
    return 'body' in screened ? screened.body : insteadOfResult(request, screened.instead)
  }

  async #serverRequest(request: Request, signal: AbortSignal, about?: Id): Promise<Reply> {
    const screened = await this.#screenParams(request)
    await this.#notified
    if ('instead' in screened) return insteadOfResult({ ...request, params: {} }, screened.instead)
    return this.#client.peer.request({ ...request, ...screened.body }, { signal, about })
  }

  #serverNotification(notification: Notification, about?: Id): void {
    if (notification.method === TOOLS_CHANGED) this.#catalog.changed()
    this.#notified = Promise.all([this.#screenParams(notification).catch(log), this.#notified])
      .then(([screened]) => {
        if (screened && 'body' in screened) this.#client.peer.notify({ ...notification, ...screened.body }, about)
      })
      .catch(log)
  }

  #screenParams(message: Notification) {
    return screenMessage(this.#session, message.method, { params: message.params }, this.#subjectOf(message))
  }

  #subjectOf({ method, params }: Notification): Subject {
    return anew(this.#tasks.get(params?.taskId) ?? { call: { tool: method, server: this.#server } })
  }

  #rememberTask(id: unknown, subject: Subject): void {
    this.#tasks.set(id, subject)
    if (this.#tasks.size > MAX_TASKS) this.#tasks.delete(this.#tasks.keys().next().value)
  }

  #announceTools(): void {
    const { peer } = this.#client
    if (this.#initialized) peer.notify({ method: TOOLS_CHANGED })
    for (const { id, method, params } of peer.open) {
      if (method !== LISTEN || !fieldsOf(params?.notifications).toolsListChanged) continue
      peer.notify({ method: TOOLS_CHANGED, params: { _meta: { [SUBSCRIPTION_KEY]: id } } }, id)
    }
  }
}

/** An id is admitted once, so each further message about a call has its own. */
const anew = (subject: Subject): Subject => ({ ...subject, call: { ...subject.call, id: randomUUID() } })
