import type { ComponentChildren } from 'preact'
import type { RequestView } from '../../src/guard/api.ts'
import { isRtlProse } from '../direction.ts'
import { Scroll, Sources } from '../parts/evidence.tsx'
import { Icon, type IconName } from '../parts/icon.tsx'
import { commandIn, Prose, Text, ToolName } from '../parts/text.tsx'
import { counted, pretty } from '../words.ts'
import { Origins } from './origins.tsx'

/** Longer arguments are cut until the person asks for the rest, and cannot be approved before that. */
export const SHOWN_CHARS = 20_000
const SHOWN_SOURCES = 3
/** A request of the user's that is longer than this would push the call out of sight. */
const LONG_REQUEST = /^([\s\S]{500}|(.*\n){6})/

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

function Value({ value, isCommand }: { value: unknown; isCommand: boolean }) {
  const isText = typeof value === 'string' && value !== ''
  if (isText && !isCommand && isRtlProse(value)) return <Prose text={value} />
  return (
    <p class={isText ? 'prose' : 'prose json'}>
      <Text ordered>{isText ? value : pretty(value)}</Text>
    </p>
  )
}

/** Every argument whole, and none in a box that scrolls: an approval covers all of it. */
function Arguments({ request: { args, intent } }: { request: RequestView }) {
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
          <dd>
            <Value value={value} isCommand={commandIn(intent) !== undefined} />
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
  const { asked, sources, args } = request
  return (
    <ol class="chain">
      <Step icon="person" title="You asked">
        {asked === undefined ? (
          <p class="muted">The agent's host did not report your request.</p>
        ) : (
          <blockquote class="asked">
            {LONG_REQUEST.test(asked) ? (
              <Scroll label="Your request">
                <Prose text={asked} />
              </Scroll>
            ) : (
              <Prose text={asked} />
            )}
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
        <Origins request={request} />
        {onShowAll ? (
          <>
            <p class="arguments mono prose cut">
              <Text ordered>{pretty(args).slice(0, SHOWN_CHARS / 10)}</Text>…
            </p>
            <button type="button" onClick={onShowAll}>
              Show all {counted(pretty(args).length, 'character')}
            </button>
          </>
        ) : (
          <Arguments request={request} />
        )}
      </Step>
    </ol>
  )
}
