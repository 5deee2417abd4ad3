import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, existsSync, mkdirSync, openSync } from 'node:fs'
import { connect, type Socket } from 'node:net'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { packageFile } from '../../install.ts'
import type { Layout } from './layout.ts'
import { type Programs, unavailable } from './namespaces.ts'
import type { Protection } from './protection.ts'

// Each group has a keeper: a process that holds its namespaces, relays its ports and sweeps up after its commands.
// It does that even for a command whose caller was killed. Each command has one connection to it.

export type ToKeeper =
  | { type: 'begin'; layout: Layout }
  /** The command's number in the group's process table. */
  | { type: 'started'; id: number }
  | { type: 'signal'; signal: NodeJS.Signals }
  | { type: 'ended' }
  | { type: 'stop' }

export interface Welcome {
  /** A process in the namespaces. */
  pid: number
  overlays: boolean
  protection: Protection
}

export interface Farewell {
  notes: string[]
}

/** Sent in place of either. */
interface Failure {
  failure?: string
}

const START_MS = 30_000

/** A short name for the socket, however long the path of its folder. */
export const socketIn = (folder: number): string => `/proc/self/fd/${folder}/keeper.sock`

export const send = (socket: Socket, message: ToKeeper | Welcome | Farewell | Failure): boolean =>
  socket.write(`${JSON.stringify(message)}\n`)

/** The messages on a socket, until it closes or breaks. */
export async function* messagesOn<Message>(socket: Socket): AsyncGenerator<Message, undefined> {
  let rest = ''
  try {
    for await (const chunk of socket.setEncoding('utf8')) {
      const lines = (rest + chunk).split('\n')
      rest = lines.pop() ?? ''
      for (const line of lines) yield JSON.parse(line)
    }
  } catch {
    socket.destroy()
  }
}

async function dial(folder: string): Promise<Socket | undefined> {
  const fd = openSync(folder, 'r')
  const socket = connect(socketIn(fd)).on('error', () => {})
  const connected = await once(socket, 'connect').catch(() => undefined)
  closeSync(fd)
  return connected && socket
}

/** Resolves when this keeper listens, or has found that another does. */
function launch(home: string, folder: string, { bwrap, nsenter }: Programs): Promise<void> {
  const keeper = spawn(process.execPath, [packageFile('dist/keeper.entry.js'), home, folder, bwrap, nsenter], {
    cwd: '/',
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  })
  return new Promise<void>((resolve, reject) => {
    keeper.once('message', ({ failure }: Failure) => (failure ? reject(unavailable(failure)) : resolve()))
    keeper.once('error', reject).once('disconnect', () => reject(unavailable('Its keeper ended while starting.')))
  }).finally(() => {
    if (keeper.connected) keeper.disconnect()
    keeper.unref()
  })
}

export interface Visit extends Welcome {
  tell(message: ToKeeper): void
  /** Has the workspace swept. Gives what there is to report, or nothing if the keeper is gone. */
  leave(): Promise<string[] | undefined>
}

/** Announces a command to the keeper of the group in `folder`, which is started if need be. */
export async function visitKeeper(home: string, folder: string, layout: Layout, programs: Programs): Promise<Visit> {
  mkdirSync(join(folder, 'tmp'), { recursive: true, mode: 0o700 })
  for (const deadline = performance.now() + START_MS; performance.now() < deadline; await sleep(10)) {
    const socket = await dial(folder)
    if (!socket) {
      await launch(home, folder, programs)
      continue
    }
    const replies = messagesOn<Welcome & Farewell & Failure>(socket)
    send(socket, { type: 'begin', layout })
    const { value: welcome } = await replies.next()
    // A keeper that was just leaving hangs up.
    if (!welcome) continue
    if (welcome.failure) {
      socket.destroy()
      throw unavailable(welcome.failure)
    }
    return {
      ...welcome,
      tell: (message) => void send(socket, message),
      async leave() {
        send(socket, { type: 'ended' })
        const { value: farewell } = await replies.next()
        socket.destroy()
        return farewell?.notes
      },
    }
  }
  throw unavailable('Its keeper does not answer.')
}

/** Ends whatever a group has left running. */
export async function stopKeeper(folder: string): Promise<void> {
  const socket = existsSync(join(folder, 'keeper.sock')) ? await dial(folder) : undefined
  if (!socket) return
  send(socket, { type: 'stop' })
  await new Promise((resolve) => socket.resume().once('close', resolve))
}
