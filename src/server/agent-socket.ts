import { once } from 'node:events'
import { chmodSync, lstatSync, rmSync } from 'node:fs'
import { createServer, type Socket } from 'node:net'
import { GloveboxError, messageOf } from '../errors.ts'
import { type Capacity, Intake, Share } from './capacity.ts'
import type { Answered } from './exchange.ts'
import { pieces, writeLine } from './lines.ts'
import { HANG_UP_MS, type Listener } from './listener.ts'
import { viaShortPath } from './socket-path.ts'

export type Handler = (intake: Intake, gone: AbortSignal) => Promise<Answered>

const BACKLOG = 4096
const PROBE_MS = 200

/** The id of a request that was not read. */
function leadingId({ head }: Intake): number | null {
  const digits = /^\{\s*"id"\s*:\s*(\d+)/.exec(head)?.[1]
  return digits === undefined ? null : Number(digits)
}

function writeReply(socket: Socket, id: number | null, answered: Answered): boolean {
  if ('error' in answered) return writeLine(socket, JSON.stringify({ id, error: answered.error }))
  const start = `{"id":${id},"result":`
  if (typeof answered.json === 'string') return writeLine(socket, `${start}${answered.json}}`)
  socket.write(start)
  socket.write(answered.json)
  return writeLine(socket, '}')
}

function serve(socket: Socket, capacity: Capacity, handle: Handler): void {
  let intake: Intake | undefined
  const share = new Share()
  let unanswered = 0
  const gone = new AbortController()
  let probes: NodeJS.Timeout | undefined
  // A client may send its request and shut its side, as `echo … | nc -U` does.
  const endIfDone = () => socket.readableEnded && unanswered === 0 && socket.end()

  async function answer(whole: Intake): Promise<void> {
    unanswered++
    const answered = await handle(whole, gone.signal)
    unanswered--
    // A client that does not read its replies is not read from, or they would pile up here.
    if (socket.writable && !writeReply(socket, answered.id ?? leadingId(whole), answered)) socket.pause()
    endIfDone()
  }

  socket.on('data', (chunk: Buffer) => {
    for (const { piece, ends } of pieces(chunk)) {
      intake ??= new Intake(capacity, share)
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
