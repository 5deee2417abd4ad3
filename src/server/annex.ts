import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import { GloveboxError, messageOf } from '../errors.ts'
import { copyRows, followTables, type Row } from '../guard/shared-table.ts'
import { packageFile } from '../install.ts'
import type { CallRecord } from './dispatcher.ts'
import type { Answered, Arrived, Heading } from './exchange.ts'
import type { Log } from './log.ts'
import { toWire, type WireError } from './protocol.ts'

export interface AnnexSetup {
  home: string
  /** The server has a socket for other OS users. */
  servesOthers: boolean
}

export type ToAnnex =
  | { type: 'request'; turn: number; arrived: Arrived; isOtherUser: boolean }
  | { type: 'screened'; turn: number; refusal?: WireError }
  | { type: 'rows'; rows: Row[] }
  | { type: 'close' }

export type FromAnnex =
  | { type: 'heading'; turn: number; heading: Heading }
  | { type: 'answer'; turn: number; answered: Answered<Uint8Array<ArrayBuffer>> }
  | { type: 'rows'; rows: Row[] }
  | { type: 'call'; call: CallRecord }
  | { type: 'log'; line: Parameters<Log> }

/** Throws if a request, once read, may not be acted on. */
type Screen = (heading: Heading) => void

const IDLE_MS = 60_000
const CLOSE_MS = 1000

/** A piece that shares its memory with other requests is copied, so that each can be handed over whole. */
const alone = (piece: Uint8Array): Uint8Array =>
  piece.byteLength === piece.buffer.byteLength ? piece : new Uint8Array(piece)

/**
 * A second thread, for requests so large that even parsing them would hold up other agents. It has a guard of its own
 * on the same store, like another server of a fleet. It ends when it has been idle for a minute, or if it fails.
 *
 * INVARIANT: rows of shared tables travel on the same port as requests and answers, so each arrives before any call
 * that could depend on it.
 */
export class Annex {
  readonly #worker: Worker
  readonly #waiting = new Map<number, { screen: Screen; resolve(answered: Answered): void }>()
  readonly #idle = setTimeout(() => this.#waiting.size === 0 && void this.close(), IDLE_MS).unref()
  readonly #unfollow: () => void
  readonly #ended: Promise<unknown>
  #turns = 0
  isOpen = true

  constructor(setup: AnnexSetup, log: Log, observe: (call: CallRecord) => void) {
    this.#worker = new Worker(packageFile('dist/annex.worker.js'), { workerData: setup })
    this.#worker.on('message', (message: FromAnnex) => {
      if (message.type === 'rows') copyRows(message.rows)
      else if (message.type === 'call') observe(message.call)
      else if (message.type === 'log') log(...message.line)
      else if (message.type === 'heading') this.#screen(message.turn, message.heading)
      else this.#settle(message.turn, message.answered)
    })
    this.#unfollow = followTables((rows) => this.#send({ type: 'rows', rows }))
    this.#ended = once(this.#worker, 'exit').then(
      () => this.#end('Its thread ended.'),
      (error: unknown) => this.#end(messageOf(error)),
    )
  }

  answer({ pieces, method }: Arrived, isOtherUser: boolean, screen: Screen): Promise<Answered> {
    const turn = ++this.#turns
    const arrived = { pieces: pieces.map(alone), method }
    const memory = arrived.pieces.map(({ buffer }) => buffer as ArrayBuffer)
    this.#send({ type: 'request', turn, arrived, isOtherUser }, memory)
    return new Promise((resolve) => this.#waiting.set(turn, { screen, resolve }))
  }

  async close(): Promise<void> {
    this.isOpen = false
    this.#send({ type: 'close' })
    const overdue = setTimeout(() => void this.#worker.terminate(), CLOSE_MS)
    await this.#ended
    clearTimeout(overdue)
  }

  #send(message: ToAnnex, memory?: ArrayBuffer[]): void {
    this.#worker.postMessage(message, memory)
  }

  #screen(turn: number, heading: Heading): void {
    try {
      this.#waiting.get(turn)?.screen(heading)
      this.#send({ type: 'screened', turn })
    } catch (error) {
      this.#send({ type: 'screened', turn, refusal: toWire(error) })
    }
  }

  #settle(turn: number, answered: Answered): void {
    this.#waiting.get(turn)?.resolve(answered)
    this.#waiting.delete(turn)
    if (this.isOpen) this.#idle.refresh()
  }

  #end(hint: string): void {
    this.isOpen = false
    this.#unfollow()
    clearTimeout(this.#idle)
    const error = toWire(new GloveboxError('ERR_INTERNAL', 'The guard failed on a large request.', { hint }))
    for (const turn of this.#waiting.keys()) this.#settle(turn, { error })
  }
}
