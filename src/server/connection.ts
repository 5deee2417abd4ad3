import type { Socket } from 'node:net'
import { GloveboxError } from '../errors.ts'
import { unreachable } from './dial.ts'
import { pieces, writeLine } from './lines.ts'
import { isLeaving, type Reply, type Request } from './protocol.ts'

/** The client's end of one socket, with any number of requests in flight. An idle one keeps no process alive. */
export class Connection {
  readonly #socket: Socket
  readonly #waiting = new Map<number | null, (outcome: Reply | GloveboxError) => void>()
  #partial: Buffer[] = []
  #lastId = 0
  #leaving = false

  constructor(socket: Socket) {
    this.#socket = socket.unref()
    socket.on('data', (chunk: Buffer) => this.#receive(chunk))
    socket.on('error', () => {}) // 'close' follows.
    socket.on('close', () => {
      for (const settle of this.#waiting.values()) settle(unreachable('It went away before it answered.'))
    })
  }

  get usable(): boolean {
    return this.#socket.writable && !this.#leaving
  }

  /** Rejects if no reply comes, and then the server may or may not have done it. */
  async send(request: Omit<Request, 'id'>, timeoutMs: number): Promise<Reply> {
    if (!this.#socket.writable) throw unreachable('It closed the connection.')
    const id = ++this.#lastId
    writeLine(this.#socket, JSON.stringify({ id, ...request }))
    const outcome = await new Promise<Reply | GloveboxError>((resolve) => {
      const timer = setTimeout(
        () => settle(new GloveboxError('ERR_BUSY', "The guard's server did not answer in time.")),
        timeoutMs,
      )
      const settle = (settled: Reply | GloveboxError): void => {
        clearTimeout(timer)
        this.#waiting.delete(id)
        resolve(settled)
      }
      this.#waiting.set(id, settle)
    })
    if (outcome instanceof GloveboxError) throw outcome
    if (isLeaving(outcome)) this.#leaving = true
    return outcome
  }

  close(): void {
    this.#socket.destroy()
  }

  #receive(chunk: Buffer): void {
    for (const { piece, ends } of pieces(chunk)) {
      this.#partial.push(piece)
      if (!ends) return
      try {
        const reply: Reply = JSON.parse(Buffer.concat(this.#partial.splice(0)).toString())
        this.#waiting.get(reply.id)?.(reply)
      } catch {
        // Whatever writes garbage is not a guard, and nothing more that it says is believed.
        this.close()
        return
      }
    }
  }
}
