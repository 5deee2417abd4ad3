import { LRUCache } from 'lru-cache'
import { GloveboxError } from '../errors.ts'
import type { ReceiptDraft, Store } from '../store/store.ts'

/** The outcome of looking at a state: what to answer, and what must be on disk first. */
export interface Step<Event, Value> {
  value: Value
  events?: Event[] | undefined
  receipts?: ReceiptDraft[] | undefined
}

interface View<State> {
  state: State
  seq: number
}

const MOST_TRIES = 1000

/**
 * State as the fold of an append-only stream, cached in this process.
 *
 * INVARIANT: a step counts only if it saw the whole stream. Its events take the next `seq`; if another process
 * took that first, the view catches up and the step runs again. So an approval is used once, and taint written
 * anywhere holds on the next call, with no locks and no read before the write.
 */
export class Journal<State, Event> {
  readonly #store: Store
  readonly #initial: () => State
  readonly #apply: (state: State, event: Event, at: number) => void
  readonly #views = new LRUCache<string, View<State>>({
    maxSize: 500_000,
    sizeCalculation: ({ seq }) => Math.min(50 + seq, 50_000),
  })
  readonly #queues = new Map<string, Promise<unknown>>()

  /** Reads that wait for their turn. Each will see all that was written before it begins, so later readers share it. */
  readonly #reads = new Map<string, Promise<State>>()

  constructor(store: Store, initial: () => State, apply: (state: State, event: Event, at: number) => void) {
    this.#store = store
    this.#initial = initial
    this.#apply = apply
  }

  /** The stream's state as of now. It is live, so do not change it or keep it. */
  read(stream: string): Promise<State> {
    const waiting = this.#reads.get(stream)
    if (waiting) return waiting
    const mustWait = this.#queues.has(stream)
    const read = this.#inTurn(stream, async (view) => {
      this.#reads.delete(stream)
      await this.#catchUp(stream, view)
      return view.state
    })
    if (mustWait) this.#reads.set(stream, read)
    return read
  }

  /** `step` may run more than once, and must not change the state. */
  update<Value>(
    stream: string,
    step: (state: State, now: number) => Step<Event, Value> | Promise<Step<Event, Value>>,
  ): Promise<Value> {
    return this.#inTurn(stream, async (view) => {
      if (view.seq === 0) await this.#catchUp(stream, view)
      for (let tries = 0; tries < MOST_TRIES; tries++) {
        const at = Date.now()
        const { value, events = [], receipts } = await step(view.state, at)
        if (events.length === 0) {
          if (await this.#catchUp(stream, view)) continue
          return value
        }
        if (await this.#store.append({ stream, seq: view.seq + 1, at, body: JSON.stringify(events) }, receipts)) {
          this.#fold(view, events, at)
          return value
        }
        await this.#catchUp(stream, view)
      }
      throw new GloveboxError('ERR_BUSY', 'Too many processes are writing to this session at once.')
    })
  }

  /** The events of the last `rows` appends, oldest first. */
  latest(stream: string, rows: number): Promise<{ at: number; event: Event }[]> {
    return this.#inTurn(stream, async (view) => {
      await this.#catchUp(stream, view)
      const entries = await this.#store.read(stream, Math.max(0, view.seq - rows))
      return entries.flatMap(({ at, body }) => (JSON.parse(body) as Event[]).map((event) => ({ at, event })))
    })
  }

  /** Resolves once all work that has begun is on disk. */
  async settled(): Promise<void> {
    await Promise.all(this.#queues.values())
  }

  #fold(view: View<State>, events: Event[], at: number): void {
    for (const event of events) this.#apply(view.state, event, at)
    view.seq++
  }

  async #catchUp(stream: string, view: View<State>): Promise<boolean> {
    const entries = await this.#store.read(stream, view.seq)
    for (const { body, at } of entries) this.#fold(view, JSON.parse(body), at)
    return entries.length > 0
  }

  /** One task at a time for each stream. A view whose task failed may be half folded, so it is not kept. */
  #inTurn<Value>(stream: string, task: (view: View<State>) => Promise<Value>): Promise<Value> {
    const run = async () => {
      const view = this.#views.get(stream) ?? { state: this.#initial(), seq: 0 }
      this.#views.delete(stream)
      const value = await task(view)
      this.#views.set(stream, view)
      return value
    }
    const result = this.#queues.get(stream)?.then(run) ?? run()
    const leave = () => this.#queues.get(stream) === turn && this.#queues.delete(stream)
    const turn: Promise<unknown> = result.then(leave, leave)
    this.#queues.set(stream, turn)
    return result
  }
}
