import { useState } from 'preact/hooks'
import type { SessionDetail } from '../../src/guard/api.ts'
import { post } from '../api.ts'
import { useLive } from '../live.ts'
import { act, Dialog } from '../parts/action.tsx'
import { Callout, Folded, Heading, Loaded, Panel, State, When } from '../parts/basics.tsx'
import { Sources } from '../parts/evidence.tsx'
import { Icon } from '../parts/icon.tsx'
import { Intent, Text } from '../parts/text.tsx'
import { encode, href } from '../route.ts'
import { sessionPath, sourcesRead, Whereabouts } from './sessions.tsx'

const MEANINGS = {
  clean: {
    tone: 'good',
    icon: 'shield',
    title: 'Clean',
    text: 'It holds nothing from outside, so only critical commands ask.',
  },
  tainted: {
    tone: 'plain',
    icon: 'page',
    title: 'Tainted',
    text: 'It has read text from outside, so it asks before it sends or changes what you did not name.',
  },
  quarantined: {
    tone: 'bad',
    icon: 'alert',
    title: 'Quarantined',
    text: 'It has read orders aimed at the agent, so it may only read without asking.',
  },
} as const

/** By the last part of their routes. */
const LIFTS = {
  'false-alarm': {
    label: 'Call it a false alarm',
    text: 'This lifts the quarantine, and lets the flagged items through from now on. The session stays tainted.',
    done: 'Called a false alarm.',
  },
  clear: {
    label: 'Clear taint',
    text: 'The agent can then send and change things unasked, though it may still remember what it read. This is safest once its conversation has started afresh.',
    done: 'Taint cleared.',
  },
} as const

type Lift = keyof typeof LIFTS

/** It lifts what the person saw on opening it, and nothing that the session has met since. */
function LiftDialog({ session, lift, onClose }: { session: SessionDetail; lift: Lift; onClose(): void }) {
  const { label, text, done } = LIFTS[lift]
  const { id, taint, suspect } = session
  const [seen] = useState({ taint, suspect })
  const run = (form: FormData) =>
    act(post(`${sessionPath(id)}/${lift}`, { reason: form.get('reason') || undefined, seen }), done)
  const isCurrent = taint === seen.taint && suspect === seen.suspect
  return (
    <Dialog title={label} onClose={onClose} confirm={isCurrent ? { label, run } : undefined}>
      <p>{text}</p>
      {isCurrent ? (
        <p>{`${sourcesRead(session)}, ${suspect} flagged.`}</p>
      ) : (
        <Callout tone="warn" icon="alert" title="The session has changed. Close this, and look at it again." />
      )}
      <label>
        Reason (optional)
        <input name="reason" maxLength={500} autocomplete="off" />
      </label>
    </Dialog>
  )
}

function LiftButton({ session, lift }: { session: SessionDetail; lift: Lift }) {
  const [isOpen, setOpen] = useState(false)
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        {LIFTS[lift].label}…
      </button>
      {isOpen && <LiftDialog session={session} lift={lift} onClose={() => setOpen(false)} />}
    </>
  )
}

const Timeline = ({ events }: { events: SessionDetail['timeline'] }) => (
  <ol class="rows timeline">
    {events.toReversed().map(({ at, kind, text, outcome }) => (
      <li class="row">
        <When at={at} clock />
        <span class="grow">
          {kind === 'heard' && <b>You: </b>}
          {outcome ? <Intent>{text}</Intent> : <Text>{text}</Text>}
        </span>
        {outcome && <State of={outcome} />}
      </li>
    ))}
  </ol>
)

function Detail({ session }: { session: SessionDetail }) {
  const { id, taint, read, timeline, changed } = session
  const { text, ...meaning } = MEANINGS[taint]
  const isFlagged = taint === 'quarantined' || read.some(({ trust }) => trust === 'quarantine')
  return (
    <>
      <Heading title={<Text>{id}</Text>} lead={<Whereabouts session={session} />}>
        <a class="button" href={`${href('receipts')}?session=${encode(id)}`}>
          Receipts
        </a>
        {isFlagged && <LiftButton session={session} lift="false-alarm" />}
        {taint !== 'clean' && <LiftButton session={session} lift="clear" />}
      </Heading>
      <Callout {...meaning}>
        <p>{text}</p>
      </Callout>
      <div class="columns">
        <div>
          <Panel title={sourcesRead(session)}>
            {read.length > 0 ? <Sources session={id} sources={read} /> : <p class="none">None.</p>}
          </Panel>
          <Panel title="Files changed while tainted">
            <Folded>
              <ul class="rows">
                {changed.map((file) => (
                  <li class="row">
                    <Text exact>{file}</Text>
                  </li>
                ))}
              </ul>
            </Folded>
            {changed.length === 0 && <p class="none">None that the guard saw.</p>}
          </Panel>
        </div>
        <Panel title="Timeline, newest first">
          <Timeline events={timeline} />
        </Panel>
      </div>
    </>
  )
}

export const Session = ({ id }: { id: string }) => (
  <>
    <a class="back" href={href('sessions')}>
      <Icon name="back" />
      All sessions
    </a>
    <Loaded from={useLive<SessionDetail>(sessionPath(id))}>{(session) => <Detail session={session} />}</Loaded>
  </>
)
