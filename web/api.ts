import type { WireError } from '../src/server/protocol.ts'
import { store } from './store.ts'

export type Connection = 'starting' | 'live' | 'gone' | 'signed-out' | 'link-spent'

/** Storage belongs to this origin, port included. A cookie would go to every other port on this host. */
export const KEY = 'glovebox-key'

const TIMEOUT_MS = 20_000

export const connection = store<Connection>('starting')

export class Failure extends Error {
  readonly code: WireError['code']
  readonly hint: string | undefined

  constructor({ code, message, hint }: WireError) {
    super(message)
    this.code = code
    this.hint = hint
  }
}

export const isSignedIn = (now = connection.get()): boolean => now === 'live' || now === 'gone'

/** Gives the reply's JSON text. Every reply, and the lack of one, also updates `connection`. */
export async function send(path: string, init: RequestInit = {}): Promise<string> {
  const key = localStorage.getItem(KEY)
  const headers = { authorization: `Bearer ${key}` }
  const reply = await fetch(path, { signal: AbortSignal.timeout(TIMEOUT_MS), ...init, headers })
    .then(async (response) => ({ response, text: await response.text() }))
    .catch(() => undefined)
  init.signal?.throwIfAborted()
  // What is not JSON is a proxy's word that it found no server.
  if (!reply?.response.headers.get('content-type')?.includes('json')) {
    if (isSignedIn()) connection.set('gone')
    throw new Failure({ code: 'ERR_GUARD_UNREACHABLE', message: "The guard's server cannot be reached." })
  }
  if (path.startsWith('/api/') && isSignedIn() && key === localStorage.getItem(KEY)) {
    connection.set(reply.response.status === 401 ? 'signed-out' : 'live')
  }
  if (reply.response.ok) return reply.text
  throw new Failure(JSON.parse(reply.text).error)
}

export const post = async <T>(path: string, body: object = {}): Promise<T> =>
  JSON.parse(await send(path, { method: 'POST', body: JSON.stringify(body) }))

const holdsGoodKey = (): Promise<boolean> =>
  localStorage.getItem(KEY) === null
    ? Promise.resolve(false)
    : send('/api/server').then(
        () => true,
        (failure: Failure) => failure.code !== 'ERR_UNAUTHORIZED',
      )

/** Trades a link's code for a key. A browser that is already signed in stays so, whatever the code is worth. */
export async function signIn(code: string | null): Promise<void> {
  const traded = code ? await post<{ key: string }>('/sign-in', { code }).catch(() => undefined) : undefined
  if (traded) localStorage.setItem(KEY, traded.key)
  connection.set(traded || (await holdsGoodKey()) ? 'live' : code ? 'link-spent' : 'signed-out')
}

export async function signOut(): Promise<void> {
  await post('/api/sign-out').catch(() => {})
  localStorage.removeItem(KEY)
  connection.set('signed-out')
}
