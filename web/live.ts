import { useEffect, useState } from 'preact/hooks'
import { type Failure, send } from './api.ts'
import { store } from './store.ts'

export interface Live<T> {
  data?: T
  failure?: Failure
}

const RETRY_MS = 2000

/** Counts this page's own changes. After each, all that is on screen is read again. */
const changes = store(0)

export const refresh = (): void => changes.set(changes.get() + 1)

interface Options {
  /** How often to read it again. 0: only when `version` changes. */
  everyMs?: number
  /** Read it while the tab is hidden, too. */
  hidden?: boolean
  version?: unknown
  /** It may take minutes, so it has no time limit. */
  slow?: boolean
}

/**
 * What the server has at `path`, kept current. It polls: a stream for each tab would soon use up the six connections
 * that a browser opens to one server, and every click on a notification opens a tab.
 */
export function useLive<T>(path: string, { everyMs = 2000, hidden = false, version, slow }: Options = {}): Live<T> {
  const [state, setState] = useState<Live<T> & { path: string; text?: string }>({ path })
  const changed = changes.use()

  useEffect(() => {
    const left = new AbortController()
    let timer: number | undefined
    let isReading = false
    async function read(): Promise<void> {
      if (isReading) return
      clearTimeout(timer)
      isReading = true
      const reply = await send(path, slow ? { signal: left.signal } : {}).catch((failure: Failure) => failure)
      isReading = false
      if (left.signal.aborted) return
      setState((last) => {
        if (typeof reply !== 'string') return { ...(last.path === path && last), path, failure: reply }
        const isSame = last.path === path && last.text === reply && !last.failure
        return isSame ? last : { path, text: reply, data: JSON.parse(reply) }
      })
      if (everyMs > 0) timer = window.setTimeout(poll, everyMs)
      else if (typeof reply !== 'string' && !slow) timer = window.setTimeout(poll, RETRY_MS)
    }
    const poll = () => (hidden || !document.hidden) && read()
    if (everyMs > 0 || !slow) document.addEventListener('visibilitychange', poll, { signal: left.signal })
    void read()
    return () => {
      left.abort()
      clearTimeout(timer)
    }
  }, [path, everyMs, hidden, version, slow, changed])

  return state.path === path ? state : {}
}

/** The time, to within `everyMs`. */
export function useNow(everyMs = 15_000): number {
  const [, tick] = useState(0)
  useEffect(() => {
    const timer = setInterval(() => tick(Date.now()), everyMs)
    return () => clearInterval(timer)
  }, [everyMs])
  return Date.now()
}
