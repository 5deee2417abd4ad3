import type { Definition, Session } from '../../guard/api.ts'
import { excerpt } from '../../printable.ts'
import { listingDeadline, toolPages } from './list-tools.ts'
import { log } from './log.ts'
import { type Fields, fieldsOf } from './wire/json.ts'
import type { Request } from './wire/message.ts'
import type { Peer } from './wire/peer.ts'
import { CAPABILITIES_KEY, CLIENT_INFO_KEY, isStateless, metaOf, resultOf, VERSION_KEY } from './wire/protocol.ts'

const RECHECK_MS = 3_000
const LIST_SECONDS = 15

const WHY = { changed: 'has changed since it was pinned', flagged: 'did not scan clean' }

interface Entry {
  /** As the server sent it. A server can send several under one name. */
  offered: unknown[]
  /** As the model may read it. Absent while it is withheld. */
  reviewed: Fields | undefined
}

/** What a server says about itself and its tools, as the guard has reviewed it. */
export class Catalog {
  readonly #session: Session
  readonly #server: string
  readonly #upstream: Peer
  readonly #onAccepted: () => void
  readonly #tools = new Map<string, Entry>()
  /** The tools that have been listed since the server last announced a change. */
  #current = new Set<string>()
  #listing: Promise<void> | undefined
  #recheck: NodeJS.Timeout | undefined
  #closed = false

  constructor(session: Session, server: string, upstream: Peer, onAccepted: () => void) {
    this.#session = session
    this.#server = server
    this.#upstream = upstream
    this.#onAccepted = onAccepted
  }

  /** The server's instructions, unless they are withheld. */
  async instructions(text: unknown): Promise<string | undefined> {
    if (typeof text !== 'string' || text === '') return undefined
    const [review] = await this.#review([{ kind: 'instructions', name: 'instructions', definition: text }])
    if (review?.status === 'pinned') return String(review.definition)
    if (review) this.#report(`The text of the server's instructions ${WHY[review.status]}`)
    return undefined
  }

  /** The tools of one page that the model may see. */
  async page(tools: unknown): Promise<Fields[]> {
    const offered: unknown[] = Array.isArray(tools) ? tools : []
    const current = this.#current
    const names = await this.#enter(offered.filter((tool) => typeof fieldsOf(tool).name === 'string'))
    for (const name of names) current.add(name)
    return names.map((name) => this.#tools.get(name)?.reviewed).filter((tool) => tool !== undefined)
  }

  /** The reviewed definition of the tool that `call` names. It is empty for a tool that the server does not list. */
  async definition(name: string, call: Request): Promise<Fields | 'withheld'> {
    if (!this.#current.has(name)) {
      this.#listing ??= this.#list(call).finally(() => {
        this.#listing = undefined
      })
      await this.#listing
    }
    const known = this.#tools.get(name)
    if (!known) return {}
    if (!known.reviewed) await this.#reviewAgain([known])
    const reviewed = this.#tools.get(name)?.reviewed
    return reviewed ? (this.#current.has(name) ? reviewed : {}) : 'withheld'
  }

  changed(): void {
    this.#current = new Set()
  }

  close(): void {
    this.#closed = true
    clearTimeout(this.#recheck)
  }

  #review(definitions: Definition[]) {
    return this.#session.review(this.#server, definitions)
  }

  #report(what: string): void {
    log(`${what}, and is withheld from ${this.#server} until you accept it. See: glovebox pending`)
  }

  async #enter(tools: unknown[]): Promise<string[]> {
    const definitions = tools.map(
      (tool) => ({ kind: 'tool', name: String(fieldsOf(tool).name), definition: tool }) as const,
    )
    const reviews = definitions.length > 0 ? await this.#review(definitions) : []
    const entries = new Map<string, Entry>()
    for (const [index, { name, definition }] of definitions.entries()) {
      const { status = 'flagged', definition: reviewed } = reviews[index] ?? {}
      const twin = entries.get(name)
      const accepted = status === 'pinned' && (!twin || twin.reviewed)
      entries.set(name, {
        offered: [...(twin?.offered ?? []), definition],
        reviewed: accepted ? fieldsOf(reviewed) : undefined,
      })
      const known = this.#tools.get(name)
      if (status !== 'pinned' && (!known || known.reviewed)) this.#report(`The tool "${excerpt(name)}" ${WHY[status]}`)
    }
    for (const [name, entry] of entries) this.#tools.set(name, entry)
    this.#watchWithheld()
    return [...entries.keys()]
  }

  async #list(call: Request): Promise<void> {
    const meta = metaOf(call)
    const envelope = [VERSION_KEY, CAPABILITIES_KEY, CLIENT_INFO_KEY].map((key) => [key, meta[key]])
    const _meta = isStateless(call) ? Object.fromEntries(envelope) : undefined
    for await (const reply of toolPages(this.#upstream, _meta, listingDeadline(LIST_SECONDS))) {
      await this.page(resultOf(reply).tools)
    }
  }

  async #reviewAgain(withheld: Entry[]): Promise<void> {
    const names = await this.#enter(withheld.flatMap(({ offered }) => offered))
    if (names.some((name) => this.#tools.get(name)?.reviewed)) this.#onAccepted()
  }

  /** A person accepts a definition on the operator's side, of which an agent's session hears nothing. */
  #watchWithheld(): void {
    const withheld = () => [...this.#tools.values()].filter(({ reviewed }) => !reviewed)
    clearTimeout(this.#recheck)
    if (this.#closed || withheld().length === 0) return
    this.#recheck = setTimeout(
      () => this.#reviewAgain(withheld()).catch(() => this.#watchWithheld()),
      RECHECK_MS,
    ).unref()
  }
}
