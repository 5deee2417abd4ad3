import { render } from 'preact'
import { connection, isSignedIn, KEY, signIn } from './api.ts'
import { Loading } from './parts/basics.tsx'
import { href, redirect, route, routeIn } from './route.ts'
import { Shell } from './shell.tsx'
import { SignedOut } from './views/signed-out.tsx'

function App() {
  const now = connection.use()
  if (now === 'starting') return <Loading />
  return isSignedIn(now) ? <Shell /> : <SignedOut isLinkSpent={now === 'link-spent'} />
}

/** Follows the address bar, and takes a sign-in code out of it. */
function arrive(): void {
  const here = routeIn(location.hash)
  const code = here.query.get('code')
  if (code === null) route.set(here)
  else redirect(href(here.view, here.id))
  if (code !== null || !isSignedIn()) void signIn(code)
}

addEventListener('hashchange', arrive)
// Signing in or out in one tab does so in all.
addEventListener('storage', ({ key }) => key === KEY && signIn(null))
// A browser would open a dropped file, and so run a hostile page. Text may still be dropped into a field.
for (const name of ['dragover', 'drop'] as const) {
  addEventListener(name, (event) => {
    if (event.dataTransfer?.types.includes('Files') || !(event.target instanceof HTMLTextAreaElement))
      event.preventDefault()
  })
}
// Chrome freezes a hidden tab unless it holds a lock, and the server would then take the inbox for closed.
void navigator.locks?.request('open', { mode: 'shared' }, () => new Promise(() => {}))

arrive()
render(<App />, document.body)
