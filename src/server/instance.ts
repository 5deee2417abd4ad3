import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { request } from 'node:http'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { GloveboxError } from '../errors.ts'
import { tryLock } from '../store/file-lock.ts'

/** A running server, as it describes itself in the home. */
export interface Instance {
  pid: number
  version: string
  onDemand: boolean
  /** The operator's side: its loopback port, and its credential, which is new at each start. */
  port: number
  token: string
}

const HANDOVER_MS = 25_000
const POLL_MS = 25

const noticeOf = (home: string): string => join(home, 'server.json')
const lockOf = (home: string): string => join(home, 'server.lock')

/** The token is in the fragment, which a browser sends to no server and puts in no `Referer`. */
export const signInUrl = ({ port, token }: Instance): string => `http://127.0.0.1:${port}/#token=${token}`

export function announce(home: string, instance: Instance): void {
  writeFileSync(`${noticeOf(home)}.new`, JSON.stringify(instance), { mode: 0o600 })
  renameSync(`${noticeOf(home)}.new`, noticeOf(home))
}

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

/** Whether the server did as asked. */
function callOperator({ port, token }: Instance, method: string, path: string): Promise<boolean> {
  return new Promise((resolve) => {
    const headers = { authorization: `Bearer ${token}` }
    request({ host: '127.0.0.1', port, method, path, headers, agent: false, signal: AbortSignal.timeout(5000) })
      .on('response', (response) => resolve(response.resume().statusCode === 200))
      .on('error', () => resolve(false))
      .end()
  })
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
