import { useEffect, useState } from 'preact/hooks'
import type { DefinitionView } from '../src/guard/api.ts'
import { connection, signOut } from './api.ts'
import { useKeys } from './keys.ts'
import { useLive } from './live.ts'
import { Dialog, Toast } from './parts/action.tsx'
import { Callout } from './parts/basics.tsx'
import { Icon } from './parts/icon.tsx'
import { href, route } from './route.ts'
import { Approvals } from './views/approvals.tsx'
import { ANSWERS } from './views/card.tsx'
import { Grants } from './views/grants.tsx'
import { Receipts } from './views/receipts.tsx'
import { Scan } from './views/scan.tsx'
import { Session } from './views/session.tsx'
import { Sessions } from './views/sessions.tsx'
import { counted } from './words.ts'

const VIEWS = [
  { name: 'approvals', label: 'Approvals', icon: 'tray' },
  { name: 'sessions', label: 'Sessions', icon: 'layers' },
  { name: 'grants', label: 'Grants', icon: 'key' },
  { name: 'receipts', label: 'Receipts', icon: 'receipt' },
  { name: 'scan', label: 'Scan', icon: 'scan' },
] as const

const SHORTCUTS = [
  ['1 – 5', 'Go to a view'],
  ['J, K', 'Next and previous request'],
  ...Object.values(ANSWERS).map(({ key, label }) => [key.toUpperCase(), `Select “${label}”`]),
  ['Enter', 'Give the selected answer'],
]

const Shortcuts = ({ onClose }: { onClose(): void }) => (
  <Dialog title="Keyboard shortcuts" onClose={onClose}>
    <dl class="shortcuts">
      {SHORTCUTS.map(([keys, does]) => (
        <div>
          <dt>
            <kbd>{keys}</kbd>
          </dt>
          <dd>{does}</dd>
        </div>
      ))}
    </dl>
    <p class="fine">No single key answers, and a card takes no answer in the moment after it appears.</p>
  </Dialog>
)

const ServerGone = () => (
  <div role="alert">
    <Callout tone="warn" icon="alert" title="The guard's server is not answering">
      <p>
        What you see may be out of date. Waiting requests are kept, and none runs unanswered. This page keeps trying;{' '}
        <code>glovebox inbox</code> starts the server again.
      </p>
    </Callout>
  </div>
)

export function Shell() {
  const { view, id, query } = route.use()
  const { name, label } = VIEWS.find((one) => one.name === view) ?? VIEWS[0]
  const isGone = connection.use() === 'gone'
  const [isHelping, setHelping] = useState(false)
  // Also what tells the server that an inbox is open, so that it does not leave.
  const waiting = useLive<unknown[]>('/api/waiting', { everyMs: 750, hidden: true })
  const definitions = useLive<DefinitionView[]>('/api/definitions', { everyMs: 3000 })
  const count = waiting.data?.length ?? 0
  const counts: Record<string, number | undefined> = { approvals: count, grants: definitions.data?.length }

  useEffect(() => {
    document.title = `${count > 0 ? `(${count}) ` : ''}${label} · Glovebox`
    return () => {
      document.title = 'Glovebox'
    }
  }, [count, label])
  useEffect(() => void scrollTo(0, 0), [name, id])
  useKeys({
    ...Object.fromEntries(VIEWS.map((one, index) => [index + 1, () => location.assign(href(one.name))])),
    '?': () => setHelping(true),
  })

  return (
    <div class="shell">
      <button type="button" class="skip" onClick={() => document.querySelector('main')?.focus()}>
        Skip to content
      </button>
      <header class="side">
        <span class="brand">
          <img src="/icon.svg" alt="" width={26} height={26} />
          Glovebox
        </span>
        <nav aria-label="Views">
          {VIEWS.map((one) => (
            <a href={href(one.name)} aria-current={one.name === name && 'page'}>
              <Icon name={one.icon} />
              {one.label}
              {Boolean(counts[one.name]) && <span class="count">{counts[one.name]}</span>}
            </a>
          ))}
        </nav>
        <div class="tools">
          <span class={isGone ? 'pulse warn' : 'pulse good'}>{isGone ? 'Reconnecting' : 'Live'}</span>
          <button
            type="button"
            class="help"
            aria-label="Keyboard shortcuts"
            title="Keyboard shortcuts"
            onClick={() => setHelping(true)}
          >
            <Icon name="keys" />
          </button>
          <button type="button" aria-label="Sign out" title="Sign out" onClick={signOut}>
            <Icon name="leave" />
          </button>
        </div>
      </header>
      <main tabIndex={-1}>
        {isGone && <ServerGone />}
        {name === 'approvals' && <Approvals id={id} waiting={waiting} />}
        {name === 'sessions' && (id === undefined ? <Sessions /> : <Session key={id} id={id} />)}
        {name === 'grants' && <Grants definitions={definitions} />}
        {name === 'receipts' && <Receipts key={query.get('session')} session={query.get('session')} />}
        {name === 'scan' && <Scan />}
      </main>
      <p class="unseen" aria-live="polite">
        {count > 0 && `${counted(count, 'request')} waiting`}
      </p>
      <Toast />
      {isHelping && <Shortcuts onClose={() => setHelping(false)} />}
    </div>
  )
}
