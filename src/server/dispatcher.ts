import { setImmediate as nextTurn } from 'node:timers/promises'
import { GloveboxError } from '../errors.ts'
import type { LiveGuard } from './live-guard.ts'
import type { Log } from './log.ts'
import { METHODS, type Method } from './methods.ts'
import { toWire } from './protocol.ts'
import { validate } from './schemas.ts'

const TABLE = new Map<string, Method>(Object.entries(METHODS))

const LEAVING = new GloveboxError('ERR_GUARD_UNREACHABLE', "The guard's server is stopping.")

/** Runs the agent API's methods, whatever carried the request. */
export class Dispatcher {
  readonly #live: LiveGuard
  readonly #log: Log
  /** Each call under way, with the way to cut it short if it only waits. */
  readonly #running = new Map<Promise<unknown>, (() => void) | undefined>()
  #leaving = false

  constructor(live: LiveGuard, log: Log) {
    this.#live = live
    this.#log = log
  }

  async call(name: string, params: unknown): Promise<unknown> {
    if (this.#leaving) throw LEAVING
    const method = TABLE.get(name)
    if (!method) throw new GloveboxError('ERR_NOT_FOUND', "The guard's server has no such method.")
    const valid = validate(method.params, params ?? {})

    let cutShort: (() => void) | undefined
    const result = new Promise((resolve, reject) => {
      if (method.waits) cutShort = () => reject(LEAVING)
      this.#live.use((context) => method.run(valid, context)).then(resolve, reject)
    })
    this.#running.set(result, cutShort)
    try {
      return await result
    } catch (error) {
      this.#log('failed', { method: name, code: toWire(error).code })
      throw error
    } finally {
      this.#running.delete(result)
    }
  }

  /** Takes no more calls, and resolves when those under way have ended. */
  async drain(): Promise<void> {
    this.#leaving = true
    for (const cutShort of this.#running.values()) cutShort?.()
    await Promise.allSettled(this.#running.keys())
    await nextTurn() // By then each has written its reply.
  }
}
