import { useState } from 'preact/hooks'
import type { SessionDetail, SessionSummary } from '../../src/guard/api.ts'
import { useLive } from '../live.ts'
import { Empty, Heading, Loaded, State, When } from '../parts/basics.tsx'
import { Sources } from '../parts/evidence.tsx'
import { Icon } from '../parts/icon.tsx'
import { Text } from '../parts/text.tsx'
import { encode, href } from '../route.ts'
import { counted } from '../words.ts'

/** With fewer sessions than this, a filter is clutter. */
const FILTERED_FROM = 8

export const sessionPath = (id: string): string => `/api/sessions/${encode(id)}`

export const sourcesRead = ({ sources }: SessionSummary): string => `${counted(sources, 'external source')} read`

export const Whereabouts = ({ session: { host, workspace, lastActive } }: { session: SessionSummary }) => (
  <>
    {[host, workspace].map((fact) => fact && [<Text>{fact}</Text>, ' · '])}
    active <When at={lastActive} />
  </>
)

function Read({ id }: { id: string }) {
  const session = useLive<SessionDetail>(sessionPath(id))
  return <Loaded from={session}>{({ read }) => <Sources session={id} sources={read} />}</Loaded>
}

function Row({ session }: { session: SessionSummary }) {
  const { id, sources, suspect, taint } = session
  const [isOpen, setOpen] = useState(false)
  return (
    <li>
      <div class="row">
        <div class="grow">
          <a class="name" href={href('sessions', id)}>
            <Text>{id}</Text>
          </a>
          <span class="fine">
            <Whereabouts session={session} />
          </span>
        </div>
        {sources > 0 && (
          <button type="button" class="chip" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            <Icon name="chevron" />
            {sourcesRead(session)}
            {suspect > 0 && <b>{suspect} flagged</b>}
          </button>
        )}
        <span class="state">
          <State of={taint} />
        </span>
      </div>
      {isOpen && sources > 0 && <Read id={id} />}
    </li>
  )
}

export function Sessions() {
  const sessions = useLive<SessionSummary[]>('/api/sessions', { everyMs: 3000 })
  const [filter, setFilter] = useState('')
  const matches = ({ id, host, workspace, taint }: SessionSummary): boolean =>
    [id, host, workspace, taint].join('\n').toLowerCase().includes(filter.trim().toLowerCase())
  const shown = sessions.data?.filter(matches) ?? []
  return (
    <>
      <Heading title="Sessions" lead="What each conversation has read, and what it did next.">
        {(sessions.data?.length ?? 0) >= FILTERED_FROM && (
          <input
            type="search"
            aria-label="Filter sessions"
            placeholder="Filter"
            onInput={({ currentTarget }) => setFilter(currentTarget.value)}
          />
        )}
      </Heading>
      <Loaded from={sessions}>
        {() => (
          <div class="panel">
            <ul class="rows">
              {shown.map((session) => (
                <Row key={session.id} session={session} />
              ))}
            </ul>
            {shown.length === 0 && (
              <Empty icon="layers" title={filter ? 'No session matches' : 'No sessions yet'}>
                {!filter && (
                  <p>
                    A session appears with an agent's first call. <code>glovebox setup</code> connects one.
                  </p>
                )}
              </Empty>
            )}
          </div>
        )}
      </Loaded>
    </>
  )
}
