import { setImmediate as nextTurn } from 'node:timers/promises'
import { Annex, type AnnexSetup } from './annex.ts'
import type { Intake } from './capacity.ts'
import type { Dispatcher } from './dispatcher.ts'
import { type Answered, exchange, type Heading, headingOf } from './exchange.ts'
import type { Log } from './log.ts'
import type { Caller } from './methods.ts'
import { toWire } from './protocol.ts'

/** Parsing, judging and answering a request takes up to 0.1 ms a kilobyte. */
const LARGE_BYTES = 256 * 1024

export interface Origin extends Caller {
  /** The method, if the route names it. */
  method?: string
  /** Told the version of a client that gives one, before its call is made. */
  onVersion?(version: string): void
}

/** Answers the requests of every socket and port, each on the thread that suits its size. */
export class Reception {
  readonly #dispatcher: Dispatcher
  readonly #open: () => Annex
  readonly #large = new Set<Promise<Answered>>()
  #annex: Annex | undefined

  constructor(dispatcher: Dispatcher, setup: AnnexSetup, log: Log) {
    this.#dispatcher = dispatcher
    this.#open = () => new Annex(setup, log, (call) => dispatcher.report(call))
  }

  /** Never rejects. Once it resolves, the request's part of the capacity is free. */
  async answer(intake: Intake, origin: Origin): Promise<Answered> {
    try {
      const arrived = { pieces: intake.take(), method: origin.method }
      const { isOtherUser = false, gone } = origin
      const screen = ({ version, session }: Heading): void => {
        if (version) origin.onVersion?.(version)
        if (session !== undefined) intake.charge(session)
        this.#dispatcher.refuseIfLeaving()
      }
      if (intake.bytes >= LARGE_BYTES) {
        this.#dispatcher.refuseIfLeaving()
        if (!this.#annex?.isOpen) this.#annex = this.#open()
        const answered = this.#annex.answer(arrived, isOtherUser, screen)
        this.#large.add(answered)
        return await answered.finally(() => this.#large.delete(answered))
      }
      return await exchange(arrived, (request) => {
        screen(headingOf(request))
        return this.#dispatcher.call(request.method, request.params, { isOtherUser, gone })
      })
    } catch (error) {
      return { error: toWire(error) }
    } finally {
      intake.release()
    }
  }

  /** Takes no more calls, and resolves when those under way have ended. */
  async drain(): Promise<void> {
    await Promise.all([this.#dispatcher.drain(), ...this.#large])
    await nextTurn() // By then each has written its reply.
  }

  async close(): Promise<void> {
    await this.#annex?.close()
  }
}
