import { LRUCache } from 'lru-cache'
import { GloveboxError } from '../errors.ts'
import type { Entry, ReceiptDraft, Store } from '../store/store.ts'
import { Turns } from '../turns.ts'
import { isCheckpoint, readEntry, writeCheckpoint } from './checkpoint.ts'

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

/** How a stream's events make its state. */
export interface Fold<State, Event> {
  initial(): State
  apply(state: State, event: Event, at: number): void
  /** Takes a checkpoint's state, which an earlier release may have written. Without this, streams are kept whole. */
  restore?(saved: State): State
}

const MOST_TRIES = 1000
/** Bounds what a stream takes on disk and how long it takes to load, however old its session. */
export const CHECKPOINT_EVERY = 2000
/** Entries that are kept before a checkpoint, for a person to read. */
export const RECENT_ENTRIES = 200

class DamagedStream extends GloveboxError {
  constructor(cause: unknown) {
    super('ERR_STORE', "The store's record of this session is damaged, or from a newer Glovebox.", {
      cause,
      hint: 'If you have upgraded, run `glovebox stop`. Otherwise restore the store from a backup, or start another session.',
    })
  }
}

/** For work on all sessions, which one that is damaged must not stop. */
export function unlessDamaged(error: unknown): undefined {
  if (!(error instanceof DamagedStream)) throw error
  return undefined
}

/**
 * State as the fold of an append-only stream, cached in this process.
 *
 * INVARIANT: a step counts only if it saw the whole stream. Its events take the next `seq`; if another process
 * took that first, the view catches up and the step runs again. So an approval is used once, and taint written
 * anywhere holds on the next call, with no locks and no read before the write.
 */
export class Journal<State, Event> {
  readonly #store: Store
  readonly #fold: Fold<State, Event>
  readonly #views = new LRUCache<string, View<State>>({
    maxSize: 500_000,
    sizeCalculation: ({ seq }) => 50 + Math.min(seq, CHECKPOINT_EVERY),
  })
  readonly #turns = new Turns()

  /** Reads that wait for their turn. Each will see all that was written before it begins, so later readers share it. */
  readonly #reads = new Map<string, Promise<State>>()

  constructor(store: Store, fold: Fold<State, Event>) {
    this.#store = store
    this.#fold = fold
  }

  /** The stream's state as of now. It is live, so do not change it or keep it. */
  read(stream: string): Promise<State> {
    const waiting = this.#reads.get(stream)
    if (waiting) return waiting
    const mustWait = this.#turns.isBusy(stream)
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
        const seq = view.seq + 1
        const isDue = this.#fold.restore !== undefined && seq % CHECKPOINT_EVERY === 0
        const body = isDue ? writeCheckpoint({ state: view.state, events }) : JSON.stringify(events)
        if (await this.#store.append({ stream, seq, at, body }, receipts)) {
          this.#advance(view, events, { seq, at })
          // The step is on disk whatever becomes of this, and the next checkpoint trims what this one could not.
          if (isDue) await this.#store.trim(stream, seq - RECENT_ENTRIES).catch(() => {})
          return value
        }
        await this.#catchUp(stream, view)
      }
      throw new GloveboxError('ERR_BUSY', 'Too many processes are writing to this session at once.')
    })
  }

  /**
   * Replaces a stream with one checkpoint, of as much of its state as `kept` gives. False, and no change, if it is
   * that already or has gone on since `last`.
   */
  condense(last: Omit<Entry, 'body'>, kept: (state: State) => State): Promise<boolean> {
    const { stream, seq, at } = last
    return this.#inTurn(stream, async (view) => {
      await this.#catchUp(stream, view)
      const [{ body = '' } = {}] = await this.#store.read(stream, seq - 1)
      if (isCheckpoint(body) && readEntry(body).events.length === 0) return false
      const checkpoint = writeCheckpoint({ state: kept(view.state), events: [] })
      if (!(await this.#store.append({ stream, seq: seq + 1, at, body: checkpoint }))) return false
      await this.#store.trim(stream, seq + 1)
      return true
    })
  }

  /** The events of the recent entries, oldest first. */
  latest(stream: string): Promise<{ at: number; event: Event }[]> {
    return this.#inTurn(stream, async (view) => {
      await this.#catchUp(stream, view)
      const entries = await this.#store.read(stream, Math.max(0, view.seq - RECENT_ENTRIES))
      return entries.flatMap(({ at, body }) => readEntry<State, Event>(body).events.map((event) => ({ at, event })))
    })
  }

  /** Resolves once all work that has begun is on disk. */
  settled(): Promise<void> {
    return this.#turns.settled()
  }

  #advance(view: View<State>, events: Event[], { seq, at }: Pick<Entry, 'seq' | 'at'>): void {
    for (const event of events) this.#fold.apply(view.state, event, at)
    view.seq = seq
  }

  /** An entry that is missing or cannot be understood may be the one that tainted, so none is skipped. */
  async #catchUp(stream: string, view: View<State>): Promise<boolean> {
    const entries = await this.#store.read(stream, view.seq)
    const from = entries.findLastIndex(({ body }) => isCheckpoint(body))
    try {
      for (const entry of from > 0 ? entries.slice(from) : entries) {
        const { state, events } = readEntry<State, Event>(entry.body)
        if (state && this.#fold.restore) view.state = this.#fold.restore(state)
        else if (state || entry.seq !== view.seq + 1) throw new Error(`Entry ${view.seq + 1} is missing.`)
        this.#advance(view, events, entry)
      }
    } catch (cause) {
      throw new DamagedStream(cause)
    }
    return entries.length > 0
  }

  /** One task at a time for each stream. A view whose task failed may be half folded, so it is not kept. */
  #inTurn<Value>(stream: string, task: (view: View<State>) => Promise<Value>): Promise<Value> {
    return this.#turns.take(stream, async () => {
      const view = this.#views.get(stream) ?? { state: this.#fold.initial(), seq: 0 }
      this.#views.delete(stream)
      const value = await task(view)
      this.#views.set(stream, view)
      return value
    })
  }
}
