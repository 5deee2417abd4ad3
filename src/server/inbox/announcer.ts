import type { Config } from '../../config/schema.ts'
import type { Listener } from '../listener.ts'
import type { Log } from '../log.ts'
import { notify } from './desktop.ts'
import { type Inbox, openSignedIn } from './inbox.ts'
import { inboxLink, loopbackOrigin } from './links.ts'
import { callWebhook } from './webhook.ts'

const LOOK_MS = 500
/** With thousands of requests waiting, a look is slow. The pause after it is this many times as long, up to `QUIET_MS`. */
const REST = 20
/** Requests that come sooner than this after an announcement share the next one. */
const QUIET_MS = 5000

/** Tells the person of each new request. It looks in the store, since any process may have parked one there. */
export class Announcer implements Listener {
  readonly #inbox: Inbox
  readonly #port: number
  readonly #log: Log
  /** What waited before this server started was another's to announce. */
  readonly #startedAt = performance.now()
  /** The announced requests that still wait. */
  #announced = new Set<string>()
  #quietUntil = 0
  #restsUntil = 0
  /** The notification that is up, and whether a link is out. Either needs this server to stay. */
  #shown: AbortController | undefined
  #isLinked = false
  #timer: NodeJS.Timeout
  #looking: Promise<void> | undefined

  constructor(inbox: Inbox, port: number, log: Log) {
    this.#inbox = inbox
    this.#port = port
    this.#log = log
    this.#timer = setInterval(() => {
      if (performance.now() < this.#restsUntil) return
      // A broken config or store is reported to each caller, and to the page.
      this.#looking ??= this.#look()
        .catch(() => {})
        .finally(() => {
          this.#looking = undefined
        })
    }, LOOK_MS)
  }

  busy(): boolean {
    return this.#inbox.signIns.isInboxOpen || this.#shown !== undefined || this.#isLinked
  }

  stop(): void {
    clearInterval(this.#timer)
  }

  async close(): Promise<void> {
    await this.#looking
    this.#shown?.abort()
  }

  async #look(): Promise<void> {
    const { waiting, settings } = await this.#inbox.live.useInBackground(async ({ guard, config: { inbox = {} } }) => ({
      waiting: inbox.notify === false && !inbox.webhook ? [] : await this.#thenRest(guard.operator.waiting),
      settings: inbox,
    }))
    // Worked out anew each time, since the clock may have been set back.
    const since = Date.now() - Math.ceil(performance.now() - this.#startedAt)
    const ids = waiting.filter(({ at }) => at >= since).map(({ id }) => id)
    const fresh = ids.filter((id) => !this.#announced.has(id))
    const isDue = fresh.length > 0 && performance.now() >= this.#quietUntil
    this.#announced = new Set(isDue ? ids : ids.filter((id) => this.#announced.has(id)))
    if (isDue) this.#announce(fresh, settings)
    if (this.#announced.size > 0) return
    this.#shown?.abort()
    this.#isLinked = false
  }

  async #thenRest<Found>(look: () => Promise<Found>): Promise<Found> {
    const started = performance.now()
    const found = await look()
    const ended = performance.now()
    this.#restsUntil = ended + Math.min(QUIET_MS, REST * (ended - started))
    return found
  }

  #announce(requests: string[], settings: NonNullable<Config['inbox']>): void {
    this.#quietUntil = performance.now() + QUIET_MS
    const [request] = requests
    const count = this.#announced.size
    const text = count === 1 ? 'An agent is waiting for your decision' : `${count} requests wait for your decision`
    if (settings.notify !== false) void this.#notify(text, request)
    if (!settings.webhook) return
    const link = inboxLink(this.#inbox.publicOrigin ?? loopbackOrigin(this.#port), { request })
    this.#isLinked = true
    void callWebhook(settings.webhook, { text, link }, requests, this.#log)
  }

  /** One notification at a time: a new one takes the place of the last. */
  async #notify(text: string, request: string | undefined): Promise<void> {
    this.#shown?.abort()
    const shown = new AbortController()
    this.#shown = shown
    const outcome = await notify({ text, link: inboxLink(loopbackOrigin(this.#port), { request }) }, shown.signal)
    if (outcome !== 'gone') this.#isLinked = true
    if (this.#shown === shown) this.#shown = undefined
    if (outcome === 'clicked' && !(await openSignedIn(this.#inbox, this.#port, request))) this.#log('no-browser')
  }
}
