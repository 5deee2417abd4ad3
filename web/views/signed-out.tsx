import { useState } from 'preact/hooks'
import { type Failure, post } from '../api.ts'
import { Failed } from '../parts/basics.tsx'
import { route } from '../route.ts'

export function SignedOut({ isLinkSpent }: { isLinkSpent: boolean }) {
  const [outcome, setOutcome] = useState<Failure | 'opened'>()
  const isLocal = location.hostname === '127.0.0.1'

  function open(): void {
    const { view, id = '' } = route.get()
    const request = view === 'approvals' && /^[0-9a-f]+$/.test(id) ? id : undefined
    post('/sign-in/desktop', { request }).then(() => setOutcome('opened'), setOutcome)
  }

  return (
    <main class="gate">
      <div class="panel">
        <img src="/icon.svg" alt="" width={44} height={44} />
        <h1>{isLinkSpent ? 'This link no longer works' : 'Sign in to Glovebox'}</h1>
        <p class="muted">
          {isLinkSpent
            ? 'A link signs one browser in, once. This one has been used, has expired, or is for another user.'
            : "This browser is signed out, as it is whenever the guard's server has stopped."}
        </p>
        {isLocal && (
          <button type="button" class="primary" onClick={open}>
            Sign in on this computer
          </button>
        )}
        {outcome === 'opened' ? (
          <p role="status">The inbox is opening in your default browser.</p>
        ) : (
          outcome && <Failed failure={outcome} />
        )}
        <p class="fine">
          {isLocal ? 'Or run' : 'For a new link, run'} <code>glovebox inbox</code> where the guard runs.
        </p>
      </div>
    </main>
  )
}
