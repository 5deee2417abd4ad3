import { resolveHome } from '../home.ts'
import { packageVersion } from '../install.ts'
import { Connection } from './connection.ts'
import { dial, unreachable } from './dial.ts'
import type { MethodName, ParamsOf, ResultOf } from './methods.ts'
import { fromWire, isLeaving } from './protocol.ts'
import { agentSocketOf } from './socket-path.ts'
import { serviceSocket } from './system.ts'

export interface LinkOptions {
  home?: string | undefined
  /** The socket of a server that something else starts. Default: the system guard's, else `$GLOVEBOX_SOCKET`. */
  socket?: string | undefined
}

export interface RequestOptions {
  timeoutMs?: number
  /** Send it again, to a new server, if this one goes away. Only for what does no harm when it is done twice. */
  repeatable?: boolean
}

const DEFAULT_TIMEOUT_MS = 30_000
const TRIES = 3

/**
 * The way to a home's server: it connects at the first request, starts the server if none runs, and reconnects.
 * It loads nothing beyond Node's own modules, so that a hook can afford it.
 */
export class Link {
  readonly #home: string
  readonly #socket: string | undefined
  readonly #version = packageVersion()
  #connection: Connection | undefined
  #connecting: Promise<Connection> | undefined
  #closed = false

  constructor({ home, socket }: LinkOptions = {}) {
    this.#home = resolveHome(home)
    this.#socket = socket || serviceSocket()
  }

  get isToService(): boolean {
    return this.#socket !== undefined
  }

  async request<Name extends MethodName>(
    method: Name,
    params: ParamsOf<Name>,
    { timeoutMs = DEFAULT_TIMEOUT_MS, repeatable = false }: RequestOptions = {},
  ): Promise<ResultOf<Name>> {
    for (let tries = 1; ; tries++) {
      const connection = await this.#connect()
      const reply = await connection.send({ method, params, version: this.#version }, timeoutMs).catch((error) => {
        if (!repeatable || connection.usable || tries === TRIES) throw error
      })
      if (!reply || (isLeaving(reply) && tries < TRIES)) continue
      if ('result' in reply) return reply.result as ResultOf<Name>
      throw fromWire(reply.error)
    }
  }

  async close(): Promise<void> {
    this.#closed = true
    await this.#connecting?.catch(() => {})
    this.#connection?.close()
  }

  async #connect(): Promise<Connection> {
    if (this.#closed) throw unreachable('This client was closed.')
    if (this.#connection?.usable) return this.#connection
    this.#connecting ??= this.#open().finally(() => {
      this.#connecting = undefined
    })
    return this.#connecting
  }

  async #open(): Promise<Connection> {
    const path = this.#socket ?? agentSocketOf(this.#home)
    const socket = await dial(path).catch(async (error: unknown) => {
      // A server of our own in its place would have none of that server's policy or taint.
      if (this.isToService) throw error
      await (await import('./launch.ts')).launchServer(this.#home)
      return dial(path)
    })
    this.#connection = new Connection(socket)
    return this.#connection
  }
}
