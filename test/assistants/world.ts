import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { ScriptedModel } from './model.ts'
import { Telegram } from './telegram.ts'

/** Where a host finds the model and Telegram, inside its own network namespace. */
export const SERVICES = 'http://127.0.0.1:4020'

/** bwrap brings loopback up. Its own /proc would leave no room for the guard's sandbox inside, so unshare makes that. */
const WALLS = '--dev-bind / / --unshare-net --die-with-parent unshare -r --pid --fork --mount-proc --kill-child'.split(
  ' ',
)
const BRIDGE = 'socat TCP-LISTEN:4020,bind=127.0.0.1,fork UNIX-CONNECT:"$0" & exec "$@"'

export interface Running {
  output(): string
  ended: Promise<unknown>
  stop(): Promise<unknown>
}

/** A fresh home, and stand-ins for the model and for Telegram. A host that runs here can reach nothing else. */
export async function openWorld(home: string) {
  const [model, telegram, socket] = [new ScriptedModel(), new Telegram(), join(home, 'services.sock')]
  const server = createServer(async (request, response) => {
    const body = await text(request)
    const { pathname, search } = new URL(request.url!, SERVICES)
    const params = body.startsWith('{') ? JSON.parse(body) : Object.fromEntries(new URLSearchParams(body || search))
    if (pathname.endsWith('/chat/completions')) return model.answer(params, response)
    if (!pathname.startsWith('/bot')) return void response.writeHead(404).end()
    const result = await telegram.answer(pathname.split('/').at(-1)!, params)
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ ok: true, result }))
  })
  await once(server.listen(socket), 'listening')
  const children: ChildProcess[] = []

  /** Everything that it starts, the guard's server too, ends with it. */
  function start(argv: string[], env: Record<string, string>, cwd: string, input = ''): Running {
    const child = spawn('bwrap', [...WALLS, 'sh', '-c', BRIDGE, socket, ...argv], {
      cwd,
      env: { HOME: home, PATH: '/usr/bin:/bin', SHELL: '/bin/bash', LANG: 'C.UTF-8', ...env },
    })
    children.push(child)
    child.stdin.on('error', () => {}).end(input)
    let output = ''
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk))
    const ended = once(child, 'close')
    return { output: () => output, ended, stop: () => (child.kill('SIGKILL') ? ended : Promise.resolve()) }
  }

  function close(): void {
    for (const child of children) child.kill('SIGKILL')
    server.close().closeAllConnections()
  }

  return { home, model, telegram, start, close }
}

export type World = Awaited<ReturnType<typeof openWorld>>
