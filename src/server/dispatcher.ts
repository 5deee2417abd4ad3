import { setImmediate as nextTurn } from 'node:timers/promises'
import * as z from 'zod/mini'
import { GloveboxError } from '../errors.ts'
import type { LiveGuard } from './live-guard.ts'
import { type Caller, METHODS, type Method } from './methods.ts'
import { toWire } from './protocol.ts'
import { validate } from './schemas.ts'

/** A call that has ended, for logs and metrics. It holds no content. */
export interface CallRecord {
  method: string
  session: string | undefined
  /** The method's word for its result, or an error's code. */
  outcome: string
  ms: number
}

const TABLE = new Map(
  Object.entries<Method>(METHODS).map(([name, method]) => [name, { ...method, params: z.compile(method.params) }]),
)

const LEAVING = new GloveboxError('ERR_GUARD_UNREACHABLE', "The guard's server is stopping.")

/** Runs the agent API's methods, whatever carried the request. */
export class Dispatcher {
  readonly #live: LiveGuard
  readonly #observers: ((call: CallRecord) => void)[] = []
  /** Each call under way, with the way to cut it short if it only waits. */
  readonly #running = new Map<Promise<unknown>, (() => void) | undefined>()
  #probe: Promise<boolean> | undefined
  #leaving = false

  constructor(live: LiveGuard) {
    this.#live = live
  }

  observe(observer: (call: CallRecord) => void): void {
    this.#observers.push(observer)
  }

  report(call: CallRecord): void {
    for (const observer of this.#observers) observer(call)
  }

  refuseIfLeaving(): void {
    if (this.#leaving) throw LEAVING
  }

  async call(name: string, params: unknown, caller?: Caller): Promise<unknown> {
    const method = TABLE.get(name)
    if (!method) throw new GloveboxError('ERR_NOT_FOUND', "The guard's server has no such method.")
    const started = performance.now()
    const call: CallRecord = { method: name, session: undefined, outcome: 'ok', ms: 0 }
    try {
      const valid = validate(method.params, params ?? {})
      call.session = (valid as { session?: string }).session
      const result = await this.#run(method, valid, caller)
      call.outcome = method.outcome?.(result) ?? 'ok'
      return result
    } catch (error) {
      call.outcome = toWire(error).code
      throw error
    } finally {
      call.ms = Math.round((performance.now() - started) * 1000) / 1000
      this.report(call)
    }
  }

  /** Whether the config loads and the store answers. Probes that overlap share one read, since anyone may send them. */
  ready(): Promise<boolean> {
    this.#probe ??= this.#run(METHODS.status, { session: 'readiness probe' })
      .then(
        () => true,
        () => false,
      )
      .finally(() => {
        this.#probe = undefined
      })
    return this.#probe
  }

  /** Takes no more calls, and resolves when those under way have ended. */
  async drain(): Promise<void> {
    this.#leaving = true
    for (const cutShort of this.#running.values()) cutShort?.()
    await Promise.allSettled(this.#running.keys())
    await nextTurn() // By then each has given its answer.
  }

  async #run(method: Method, params: unknown, caller?: Caller): Promise<unknown> {
    this.refuseIfLeaving()
    let cutShort: (() => void) | undefined
    const result = new Promise((resolve, reject) => {
      if (method.waits) cutShort = () => reject(LEAVING)
      this.#live
        .use(({ guard, config, home }) => method.run(params, { guard, config, home, ...caller }))
        .then(resolve, reject)
    })
    this.#running.set(result, cutShort)
    return result.finally(() => this.#running.delete(result))
  }
}
