import type { ComponentChildren } from 'preact'
import { useState } from 'preact/hooks'
import type { Outcome, Taint } from '../../src/guard/api.ts'
import type { Trust } from '../../src/scan/report.ts'
import type { Failure } from '../api.ts'
import { type Live, useNow } from '../live.ts'
import { fromNow } from '../words.ts'
import { Icon, type IconName } from './icon.tsx'
import { Text } from './text.tsx'

export type Tone = 'good' | 'plain' | 'warn' | 'bad'

/** Taint is the everyday state of a working agent, so it gets no warning colour. */
const STATES: Record<Taint | Trust | Outcome, [label: string, tone: Tone]> = {
  clean: ['Clean', 'good'],
  tainted: ['Tainted', 'plain'],
  quarantined: ['Quarantined', 'bad'],
  suspect: ['Suspect', 'warn'],
  quarantine: ['Quarantine', 'bad'],
  allow: ['Allowed', 'good'],
  confine: ['Confined', 'plain'],
  ask: ['Asked', 'warn'],
  deny: ['Refused', 'bad'],
}

export const isState = (word: unknown): word is keyof typeof STATES =>
  typeof word === 'string' && Object.hasOwn(STATES, word)

export const Badge = ({ tone, children }: { tone: Tone; children: ComponentChildren }) => (
  <span class={`badge ${tone}`}>{children}</span>
)

export const State = ({ of }: { of: keyof typeof STATES }) => <Badge tone={STATES[of][1]}>{STATES[of][0]}</Badge>

/** A moment, as a distance from now or else by the clock. */
export function When({ at, clock = false }: { at: number; clock?: boolean }) {
  const now = useNow()
  const date = new Date(at)
  const isToday = date.toDateString() === new Date(now).toDateString()
  const day = isToday ? {} : ({ month: 'short', day: 'numeric' } as const)
  const time = { hour: '2-digit', minute: '2-digit', second: '2-digit', hourCycle: 'h23' } as const
  return (
    <time dateTime={date.toJSON()} title={date.toLocaleString()}>
      {clock ? date.toLocaleString(undefined, { ...day, ...time }) : fromNow(at, now)}
    </time>
  )
}

interface Titled {
  title: ComponentChildren
  children?: ComponentChildren
}

export const Heading = ({ title, lead, children }: Titled & { lead: ComponentChildren }) => (
  <header class="heading">
    <div>
      <h1>{title}</h1>
      <p class="muted">{lead}</p>
    </div>
    {children && <div class="buttons">{children}</div>}
  </header>
)

export const Panel = ({ title, children }: Titled) => (
  <section class="section">
    <h2>{title}</h2>
    <div class="panel">{children}</div>
  </section>
)

/** Of a long list, the style sheet shows the first rows, and a button for the rest. */
export function Folded({ children }: { children: ComponentChildren }) {
  const [isFolded, setFolded] = useState(true)
  return (
    <div class={isFolded ? 'fold folded' : 'fold'}>
      {children}
      <button type="button" aria-expanded={!isFolded} onClick={() => setFolded(!isFolded)}>
        {isFolded ? 'Show all' : 'Show fewer'}
      </button>
    </div>
  )
}

export const Empty = ({ icon, title, children }: Titled & { icon: IconName }) => (
  <div class="empty">
    <span class="roundel">
      <Icon name={icon} />
    </span>
    <h2>{title}</h2>
    {children}
  </div>
)

export const Callout = ({ tone, icon, title, children }: Titled & { tone: Tone; icon: IconName }) => (
  <div class={`callout ${tone}`}>
    <Icon name={icon} />
    <div>
      <strong>{title}</strong>
      {children}
    </div>
  </div>
)

export const Failed = ({ failure: { message, hint } }: { failure: Failure }) => (
  <div role="alert">
    <Callout tone="bad" icon="alert" title={<Text>{message}</Text>}>
      {hint && (
        <p>
          {hint.split('`').map((part, index) => {
            const Tag = index % 2 === 1 ? 'code' : 'span'
            return (
              <Tag>
                <Text>{part}</Text>
              </Tag>
            )
          })}
        </p>
      )}
    </Callout>
  </div>
)

export const Loading = () => (
  <div class="loading" role="status" aria-label="Loading">
    <i />
    <i />
    <i />
  </div>
)

/** What was last read stays up when a later read fails. That the server is gone is said once, above the view. */
export function Loaded<T>({ from, children }: { from: Live<T>; children: (data: T) => ComponentChildren }) {
  const { data, failure } = from
  const isNews = failure && (data === undefined || failure.code !== 'ERR_GUARD_UNREACHABLE')
  return (
    <>
      {isNews && <Failed failure={failure} />}
      {data === undefined ? !failure && <Loading /> : children(data)}
    </>
  )
}
