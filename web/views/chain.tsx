import type { ComponentChildren } from 'preact'
import type { RequestView } from '../../src/guard/api.ts'
import { Callout } from '../parts/basics.tsx'
import { Passage, Sources, unseenIn, useEvidence } from '../parts/evidence.tsx'
import { Icon, type IconName } from '../parts/icon.tsx'
import { Text, ToolName } from '../parts/text.tsx'
import { mayImitate } from '../reveal.ts'
import { counted, pretty } from '../words.ts'

type Destination = RequestView['destinations'][number]

/** Longer arguments are cut until the person asks for the rest, and cannot be approved before that. */
export const SHOWN_CHARS = 20_000
const SHOWN_SOURCES = 3
const QUOTE_MARGIN = 240

const Step = ({ icon, title, children }: { icon: IconName; title: ComponentChildren; children: ComponentChildren }) => (
  <li class="step">
    <span class="roundel">
      <Icon name={icon} />
    </span>
    <div>
      <h3>{title}</h3>
      {children}
    </div>
  </li>
)

/** The hidden words that gave the address. A source may give only the start of a URL, to which the model adds. */
function Planted({ session, source, value }: { session: string; source: string; value: string }) {
  const { data } = useEvidence(session, source)
  const passages = data ? unseenIn(data) : []
  const bare = value.replace(/^https?:\/\//, '')
  for (const needle of [value, value.replace(/[?#].*/s, ''), bare.replace(/\/.*/s, '')]) {
    const found = passages.find(({ text }) => text.includes(needle))
    if (!found) continue
    const at = found.text.indexOf(needle)
    const [start, end] = [Math.max(0, at - QUOTE_MARGIN), at + needle.length + QUOTE_MARGIN]
    const quote = `${start > 0 ? '…' : ''}${found.text.slice(start, end)}${end < found.text.length ? '…' : ''}`
    return <Passage label={found.label} text={quote} marks={[needle]} />
  }
  return null
}

const ORIGINS = {
  user: { tone: 'plain', icon: 'person', says: () => 'This address is in your own words.' },
  visible: { tone: 'warn', icon: 'eye', says: (where: string) => `This address first appeared in ${where}.` },
  hidden: { tone: 'bad', icon: 'hidden', says: (where: string) => `This address comes from hidden text in ${where}.` },
  unknown: {
    tone: 'warn',
    icon: 'ask',
    says: () => 'This address is not in your words, nor in the text that was kept.',
  },
} as const

function Origin({ destination, request }: { destination: Destination; request: RequestView }) {
  const { value, from, source } = destination
  const { tone, icon, says } = ORIGINS[from]
  const where = request.sources.find(({ id }) => id === source)?.description ?? 'something that the session read'
  return (
    <Callout tone={tone} icon={icon} title={<Text exact>{value}</Text>}>
      <p>
        <Text>{says(where)}</Text>
        {mayImitate(value) && ' Its spelling may be imitating another address.'}
      </p>
      {from === 'hidden' && source !== undefined && <Planted session={request.session} source={source} value={value} />}
    </Callout>
  )
}

/** Every argument whole, and none in a box that scrolls: an approval covers all of it. */
function Arguments({ args }: { args: unknown }) {
  const isRecord = typeof args === 'object' && args !== null && !Array.isArray(args)
  const rows: [string, unknown][] = isRecord ? Object.entries(args) : args === undefined ? [] : [['(value)', args]]
  if (rows.length === 0) return <p class="muted">It has no arguments.</p>
  return (
    <dl class="arguments mono">
      {rows.map(([name, value]) => (
        <div>
          <dt>
            <Text exact>{name}</Text>
          </dt>
          <dd class={typeof value === 'string' && value ? 'prose' : 'prose json'}>
            <Text>{typeof value === 'string' && value ? value : pretty(value)}</Text>
          </dd>
        </div>
      ))}
    </dl>
  )
}

function Read({ request: { session, sources, destinations } }: { request: RequestView }) {
  const weight = ({ id, trust }: (typeof sources)[number]): number =>
    2 * Number(destinations.some(({ source }) => source === id)) + Number(trust !== 'clean')
  const foremost = sources.toSorted((a, b) => weight(a) - weight(b)).slice(-SHOWN_SOURCES)
  const others = sources.filter((source) => !foremost.includes(source))
  return (
    <>
      <Sources session={session} sources={foremost} />
      {others.length > 0 && (
        <details class="more">
          <summary>{counted(others.length, 'other source')}</summary>
          <Sources session={session} sources={others} />
        </details>
      )}
    </>
  )
}

interface Props {
  request: RequestView
  /** Present while the arguments are cut. */
  onShowAll: (() => void) | undefined
}

/** Cause and effect: what the user asked, what the session read, and what it now wants. */
export function Chain({ request, onShowAll }: Props) {
  const { asked, sources, destinations, args } = request
  return (
    <ol class="chain">
      <Step icon="person" title="You asked">
        {asked === undefined ? (
          <p class="muted">The agent's host did not report your request.</p>
        ) : (
          <blockquote class="prose asked">
            <Text>{asked}</Text>
          </blockquote>
        )}
      </Step>
      {sources.length > 0 && (
        <Step icon="page" title="The session read">
          <Read request={request} />
        </Step>
      )}
      <Step
        icon="send"
        title={
          <>
            Now it wants to call <ToolName {...request} />
          </>
        }
      >
        {destinations.map((destination) => (
          <Origin destination={destination} request={request} />
        ))}
        {onShowAll ? (
          <>
            <p class="arguments mono prose cut">
              <Text>{pretty(args).slice(0, SHOWN_CHARS / 10)}</Text>…
            </p>
            <button type="button" onClick={onShowAll}>
              Show all {counted(pretty(args).length, 'character')}
            </button>
          </>
        ) : (
          <Arguments args={args} />
        )}
      </Step>
    </ol>
  )
}
