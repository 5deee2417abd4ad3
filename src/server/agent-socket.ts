import { once } from 'node:events'
import { chmodSync, lstatSync, rmSync } from 'node:fs'
import { createServer, type Socket } from 'node:net'
import * as z from 'zod/mini'
import { GloveboxError, messageOf } from '../errors.ts'
import { type Capacity, Intake } from './capacity.ts'
import { pieces, writeLine } from './lines.ts'
import { HANG_UP_MS, type Listener } from './listener.ts'
import { type Request, toWire } from './protocol.ts'
import { parseJson, validate } from './schemas.ts'
import { viaShortPath } from './socket-path.ts'

type Handler = (request: Request, gone: AbortSignal) => Promise<unknown>

const BACKLOG = 4096
const PROBE_MS = 200

const envelope = z.compile(
  z.object({
    id: z.int(),
    method: z.string(),
    params: z.optional(z.unknown()),
    version: z.optional(z.string()),
  }),
)

async function replyTo(intake: Intake, handle: Handler, gone: AbortSignal): Promise<string> {
  const leadingId = /^\{\s*"id"\s*:\s*(\d+)/.exec(intake.head)?.[1]
  let id = leadingId === undefined ? null : Number(leadingId)
  try {
    const request = validate(envelope, parseJson(intake.text()))
    id = request.id
    return JSON.stringify({ id, result: await handle(request, gone) })
  } catch (error) {
    return JSON.stringify({ id, error: toWire(error) })
  } finally {
    intake.release()
  }
}

function serve(socket: Socket, capacity: Capacity, handle: Handler): void {
  let intake: Intake | undefined
  let unanswered = 0
  const gone = new AbortController()
  let probes: NodeJS.Timeout | undefined
  // A client may send its request and shut its side, as `echo … | nc -U` does.
  const endIfDone = () => socket.readableEnded && unanswered === 0 && socket.end()

  async function answer(whole: Intake): Promise<void> {
    unanswered++
    const reply = await replyTo(whole, handle, gone.signal)
    unanswered--
    // A client that does not read its replies is not read from, or they would pile up here.
    if (socket.writable && !writeLine(socket, reply)) socket.pause()
    endIfDone()
  }

  socket.on('data', (chunk: Buffer) => {
    for (const { piece, ends } of pieces(chunk)) {
      intake ??= new Intake(capacity)
      intake.add(piece)
      if (!ends) return
      void answer(intake)
      intake = undefined
    }
  })
  socket.on('drain', () => socket.resume())
  socket.on('end', () => {
    // One that has gone altogether looks the same, until a write to it fails. An empty one will do.
    if (!endIfDone()) probes = setInterval(() => socket.writable && socket.write(''), PROBE_MS)
  })
  socket.on('error', () => {}) // 'close' follows.
  socket.on('close', () => {
    clearInterval(probes)
    gone.abort()
    intake?.release()
  })
}

/** Serves the agent API at `path`. The caller holds the home's lock, so a socket that is already there is stale. */
export async function listenOnSocket(path: string, capacity: Capacity, handle: Handler): Promise<Listener> {
  const sockets = new Set<Socket>()
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    sockets.add(socket.on('close', () => sockets.delete(socket)))
    serve(socket, capacity, handle)
  })
  const isFile = process.platform !== 'win32'
  const removeSocket = () => isFile && lstatSync(path, { throwIfNoEntry: false })?.isSocket() && rmSync(path)
  try {
    removeSocket()
    await viaShortPath(path, (short) => once(server.listen({ path: short, backlog: BACKLOG }), 'listening'))
    // The group is for a system service's socket. Inside the home, the home's own mode keeps the group out.
    if (isFile) chmodSync(path, 0o660)
  } catch (cause) {
    server.close()
    throw new GloveboxError('ERR_HOME', `The guard cannot listen at ${path}.`, { cause, hint: messageOf(cause) })
  }
  const closed = new Promise<void>((resolve) => server.once('close', resolve))
  return {
    busy: () => sockets.size > 0,
    stop() {
      server.close()
      removeSocket()
    },
    close() {
      for (const socket of sockets) {
        socket.destroySoon()
        setTimeout(() => socket.destroy(), HANG_UP_MS).unref()
      }
      return closed
    },
  }
}
