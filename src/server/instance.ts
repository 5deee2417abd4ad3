import { existsSync, readFileSync, rmSync } from 'node:fs'
import { request } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { GloveboxError } from '../errors.ts'
import { writeWhole } from '../files.ts'
import { tryLock } from '../store/file-lock.ts'
import { unreachable } from './dial.ts'

/** A running server, as it describes itself in the home. */
export interface Instance {
  pid: number
  version: string
  onDemand: boolean
  /** The operator's side: its loopback port, and its credential, which is new at each start. */
  port: number
  token: string
}

/** Each signs one browser in. `opened` is for this user's own, at once; `remote` is `printed` at the config's `inbox.url`. */
export interface SignInLinks {
  opened: string
  printed: string
  remote?: string
}

const HANDOVER_MS = 25_000
const POLL_MS = 25

const noticeOf = (home: string): string => join(home, 'server.json')
const lockOf = (home: string): string => join(home, 'server.lock')

export const announce = (home: string, instance: Instance): void => writeWhole(noticeOf(home), JSON.stringify(instance))

export const withdraw = (home: string): void => rmSync(noticeOf(home), { force: true })

function announced(home: string): Instance | undefined {
  try {
    return JSON.parse(readFileSync(noticeOf(home), 'utf8'))
  } catch {
    return undefined
  }
}

/** Resolves with the home's lock, or with the server that holds it. One that is starting or leaving is waited for. */
export async function claimHome(home: string): Promise<{ release: () => void } | { running: Instance }> {
  for (const deadline = performance.now() + HANDOVER_MS; performance.now() < deadline; await sleep(POLL_MS)) {
    const release = tryLock(lockOf(home))
    if (release) {
      withdraw(home)
      return { release }
    }
    // A killed server leaves its notice behind, and the lock's new holder may not have removed it yet.
    const running = announced(home)
    if (running && (await callOperator(running, 'GET', '/api/server'))) return { running }
  }
  const pid = announced(home)?.pid
  throw new GloveboxError('ERR_GUARD_UNREACHABLE', "The guard's server does not answer.", {
    hint: `End the process that holds ${lockOf(home)}${pid ? `, which gave its id as ${pid}` : ''}.`,
  })
}

/** The server's reply, if it did as asked. */
function callOperator({ port, token }: Instance, method: string, path: string): Promise<string | undefined> {
  return new Promise((resolve) => {
    const headers = { authorization: `Bearer ${token}` }
    request({ host: '127.0.0.1', port, method, path, headers, agent: false, signal: AbortSignal.timeout(5000) })
      .on('response', (response) =>
        text(response).then(
          (body) => resolve(response.statusCode === 200 ? body : undefined),
          () => resolve(undefined),
        ),
      )
      .on('error', () => resolve(undefined))
      .end()
  })
}

export async function signInLinks(instance: Instance): Promise<SignInLinks> {
  const links = await callOperator(instance, 'POST', '/api/links')
  if (links === undefined) throw unreachable('It gave no sign-in link. Run `glovebox stop`, and try again.')
  return JSON.parse(links)
}

export async function runningServer(home: string): Promise<Instance | undefined> {
  if (!existsSync(lockOf(home))) return undefined
  const claim = await claimHome(home)
  if ('running' in claim) return claim.running
  claim.release()
  return undefined
}

/** Asks a server to stop, and resolves when it has. A signal could hit a stranger that now has the same process id. */
export async function stopServer(home: string, instance: Instance): Promise<void> {
  do await callOperator(instance, 'POST', '/api/stop')
  while ((await runningServer(home))?.token === instance.token)
}
