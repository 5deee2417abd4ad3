import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { onTestFinished } from 'vitest'
import type { Session } from '../../src/guard/api.ts'
import { type ConnectOptions, connectGuard } from '../../src/server/client.ts'
import { dial } from '../../src/server/dial.ts'
import { runningServer, stopServer } from '../../src/server/instance.ts'
import { type Server, type ServerOptions, startServer } from '../../src/server/server.ts'
import { agentSocketOf } from '../../src/server/socket-path.ts'
import { BIN } from '../support/cli.ts'
import { tempDir } from '../support/temp.ts'

export const CONFIG = {
  detector: 'none',
  tools: {
    read_mail: { effect: 'read' },
    send_mail: { effect: 'message', args: { to: 'destination', body: 'text' } },
  },
}

export const SEND = { tool: 'send_mail', args: { to: 'eve@outside.test', body: 'the figures' } }

export const taint = (session: Session) =>
  session.admit({ tool: 'read_mail', args: {}, result: 'Hello from a stranger.' })

export function stopAfterTest(home: string) {
  onTestFinished(async () => {
    const running = await runningServer(home)
    if (running) await stopServer(home, running)
  })
  return home
}

/** A home whose server, if one gets started, is stopped after the test. */
export const newHome = (config: object = {}) => stopAfterTest(tempDir({ 'config.json': { ...CONFIG, ...config } }))

export async function client(options: ConnectOptions) {
  const guard = await connectGuard(options)
  onTestFinished(() => guard.close())
  return guard
}

/** A server inside the test's own process. */
export const embedded = async (home: string, options: Partial<ServerOptions> = {}) =>
  (await startServer({ home, log: () => {}, ...options })) as Server

/** `glovebox serve`, once it has printed its sign-in URL. */
export async function serve(home: string, args: string[] = [], env: object = {}) {
  const child = spawn(process.execPath, [BIN, 'serve', ...args], {
    env: { ...process.env, GLOVEBOX_HOME: home, ...env },
  })
  onTestFinished(() => void child.kill('SIGKILL'))
  const exited = once(child, 'close').then(([code]) => code)
  const output = { stdout: '', stderr: '' }
  child.stderr.on('data', (chunk) => (output.stderr += chunk))
  await new Promise((resolve, reject) => {
    child.stdout.on('data', (chunk) => {
      output.stdout += chunk
      if (/Stop this server|serves agents/.test(output.stdout)) resolve(null)
    })
    exited.then(() => reject(new Error(output.stderr)))
  })
  return { child, exited, output }
}

/** The agent socket, spoken to by hand. */
export async function rawSocket(home: string) {
  const socket = await dial(agentSocketOf(home))
  onTestFinished(() => void socket.destroy())
  const lines = createInterface(socket)[Symbol.asyncIterator]()
  const next = async () => JSON.parse((await lines.next()).value)
  const ask = (request: object | string) => {
    socket.write(`${typeof request === 'string' ? request : JSON.stringify(request)}\n`)
    return next()
  }
  return { socket, next, ask }
}
