import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import type { RequestView } from '../../src/guard/api.ts'
import { useKeys } from '../keys.ts'
import { type Live, useLive } from '../live.ts'
import { Empty, Heading, Loaded, When } from '../parts/basics.tsx'
import { Icon } from '../parts/icon.tsx'
import { Intent, Text } from '../parts/text.tsx'
import { href, redirect, route } from '../route.ts'
import { counted } from '../words.ts'
import { alarmOf, Card } from './card.tsx'

const Entry = ({ request, isCurrent }: { request: RequestView; isCurrent: boolean }) => (
  <a href={href('approvals', request.id)} aria-current={isCurrent}>
    <strong>
      <Intent>{request.intent}</Intent>
    </strong>
    <span class="fine">
      <Text>{request.session}</Text> · <When at={request.at} />
    </span>
    {alarmOf(request) && (
      <span class="flag">
        <Icon name="alert" />
        {alarmOf(request)}
      </span>
    )}
  </a>
)

/** Oldest first, so that a new request moves nothing that is already on screen. */
function Queue({ requests, current }: { requests: RequestView[]; current: string | undefined }) {
  const list = useRef<HTMLDivElement>(null)
  // This scrolls the page as well, which the desk then undoes.
  useLayoutEffect(
    () => void list.current?.querySelector('[aria-current=true]')?.scrollIntoView({ block: 'nearest' }),
    [current],
  )
  return (
    <nav class="queue" aria-label="Waiting requests">
      <h2>{counted(requests.length, 'request')} waiting</h2>
      <div ref={list}>
        {requests.map((request) => (
          <Entry key={request.id} request={request} isCurrent={request.id === current} />
        ))}
      </div>
    </nav>
  )
}

function Gone({ last, next }: { last: RequestView | undefined; next: RequestView | undefined }) {
  const hasExpired = last !== undefined && last.expiresAt <= Date.now()
  return (
    <div class="panel" role="status">
      <Empty icon="clock" title={hasExpired ? 'This request has expired' : 'This request is no longer waiting'}>
        <p>
          {hasExpired && 'Nobody answered it in time, so the call did not run.'}
          {!hasExpired && (last ? 'It was answered somewhere else.' : 'It has been answered, or has expired.')}
        </p>
        <a class="button" href={href('approvals', next?.id)}>
          {next ? 'Show the next request' : 'Back to approvals'}
        </a>
      </Empty>
    </div>
  )
}

/** The card on screen changes only when the person answers it or picks another. */
function Desk({ all, id }: { all: RequestView[]; id: string | undefined }) {
  const [answered, setAnswered] = useState<string[]>([])
  const requests = all.filter((request) => !answered.includes(request.id))
  const index = id === undefined ? 0 : requests.findIndex((request) => request.id === id)
  const current = requests[index]
  const last = useRef<RequestView>()
  if (current) last.current = current

  useLayoutEffect(() => {
    if (id === undefined && current) redirect(href('approvals', current.id))
  }, [id, current])

  useLayoutEffect(() => {
    scrollTo(0, 0)
    // The button that had the focus is gone, and a screen reader would be left nowhere.
    if (answered.length > 0) document.getElementById('intent')?.focus()
  }, [current?.id, answered])

  const show = (request: RequestView | undefined) => request && redirect(href('approvals', request.id))
  useKeys({ j: () => show(requests[index + 1]), k: () => show(requests[index - 1]) })

  function moveOn(from: string): void {
    // The reply may be slow, and the person be reading something else by now.
    if (route.get().id !== from) return
    setAnswered((ids) => [...ids, from])
    redirect(href('approvals', (requests[index + 1] ?? requests[index - 1])?.id))
  }

  if (id === undefined && !current) {
    return (
      <div class="panel">
        <Empty icon="shield" title="Nothing is waiting">
          <p>When an agent needs your decision, its request appears here. You can leave this tab open.</p>
        </Empty>
      </div>
    )
  }
  return (
    <div class="desk">
      {current ? (
        <Card key={current.id} request={current} onAnswered={() => moveOn(current.id)} />
      ) : (
        <Gone last={last.current?.id === id ? last.current : undefined} next={requests[0]} />
      )}
      {requests.length > 0 && <Queue requests={requests} current={current?.id} />}
    </div>
  )
}

export function Approvals({ id, waiting }: { id: string | undefined; waiting: Live<unknown> }) {
  const requests = useLive<RequestView[]>('/api/approvals', { everyMs: 0, version: waiting.data })
  return (
    <>
      <Heading title="Approvals" lead="Calls that do not run unless you allow them." />
      <Loaded from={{ ...requests, failure: requests.failure ?? waiting.failure }}>
        {(all) => <Desk all={all} id={id} />}
      </Loaded>
    </>
  )
}
