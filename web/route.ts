import { store } from './store.ts'

export interface Route {
  view: string
  id: string | undefined
  query: URLSearchParams
}

/** The fragment is `#/VIEW?QUERY` or `#/VIEW/ID?QUERY`. */
export function routeIn(hash: string): Route {
  const [path = '', query] = hash.split('?')
  const [, view, id] = path.split('/')
  // Unlike decodeURIComponent, this takes any spelling.
  const decoded = new URLSearchParams(`id=${id ?? ''}`).get('id')
  return { view: view || 'approvals', id: decoded || undefined, query: new URLSearchParams(query) }
}

export const encode = (id: string): string => encodeURIComponent(id.toWellFormed())

export const href = (view: string, id?: string): string => (id ? `#/${view}/${encode(id)}` : `#/${view}`)

export const route = store(routeIn(location.hash))

/** Goes somewhere, leaving no trace of where we were in the tab's history. */
export function redirect(to: string): void {
  history.replaceState(null, '', to)
  route.set(routeIn(to))
}
