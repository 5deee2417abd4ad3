import { useMemo, useRef, useState } from 'preact/hooks'
import type { OperatorAnswer, RequestView } from '../../src/guard/api.ts'
import { connection, post } from '../api.ts'
import { useKeys } from '../keys.ts'
import { act, Dialog, useArmed } from '../parts/action.tsx'
import { State, When } from '../parts/basics.tsx'
import { Icon } from '../parts/icon.tsx'
import { Intent, Text, ToolName } from '../parts/text.tsx'
import { mayImitate } from '../reveal.ts'
import { href } from '../route.ts'
import { pretty } from '../words.ts'
import { Chain, SHOWN_CHARS } from './chain.tsx'

/** In the order of the buttons. Decline and Allow once keep their places whichever others are on offer. */
export const ANSWERS = {
  no: { key: 'n', label: 'Decline', done: 'Declined.' },
  always: { key: 'a', label: 'Always…', done: 'Allowed, and kept as a standing grant.' },
  task: { key: 't', label: 'For this task', done: 'Allowed for this task.' },
  once: { key: 'o', label: 'Allow once', done: 'Allowed once.' },
} as const

const ORDER = Object.keys(ANSWERS) as OperatorAnswer[]
const DEFAULT_CAP = 100

/** The card's heading and chain say these already. */
const TOLD = new Set(['call', 'tainted', 'unattended'])

/** Why to think twice, if there is a reason. Decline is then the button that stands out. */
export function alarmOf({ taint, destinations, sources }: RequestView): string | undefined {
  const isFlagged = (source: string | undefined) => sources.some(({ id, trust }) => id === source && trust !== 'clean')
  if (destinations.some(({ from }) => from === 'hidden')) return 'Address from hidden text'
  if (destinations.some(({ value }) => mayImitate(value))) return 'Look-alike address'
  if (destinations.some(({ source }) => isFlagged(source))) return 'Address from a flagged source'
  return taint === 'quarantined' ? 'Quarantined session' : undefined
}

function Scope({ request }: { request: RequestView }) {
  const { covers = [] } = request
  return (
    <>
      <ToolName {...request} />
      {covers.map((destination, index) => (
        <>
          {index === 0 ? ' for ' : ', '}
          <Text exact>{destination}</Text>
        </>
      ))}
    </>
  )
}

type Give = (answer: OperatorAnswer, cap?: number) => Promise<boolean>

const Always = ({ request, give, onClose }: { request: RequestView; give: Give; onClose(): void }) => (
  <Dialog
    title="Make a standing grant"
    onClose={onClose}
    confirm={{ label: 'Always allow', run: (form) => give('always', Number(form.get('cap'))) }}
  >
    <p>
      Every session may then use <Scope request={request} /> without asking, whatever it has read. A quarantined one
      still asks. You can revoke this under Grants.
    </p>
    <label>
      Most uses
      <input name="cap" type="number" min={1} max={1e9} step={1} defaultValue={DEFAULT_CAP} required />
    </label>
  </Dialog>
)

/**
 * One request. It is keyed by its id, so another request is another card: focus does not carry over, and the buttons
 * are dead for a moment. A letter only moves the focus. So no click or key that was meant for one card answers the next.
 */
export function Card({ request, onAnswered }: { request: RequestView; onAnswered(): void }) {
  const { id, answers, reasons } = request
  const isLong = useMemo(() => pretty(request.args).length > SHOWN_CHARS, [request.args])
  const [isCut, setCut] = useState(isLong)
  const [isBusy, setBusy] = useState(false)
  const [isGranting, setGranting] = useState(false)
  const bar = useRef<HTMLDivElement>(null)
  const isArmed = useArmed()
  const isReady = connection.use() === 'live' && isArmed && !isBusy
  const mayGive = (answer: OperatorAnswer): boolean => isReady && (answer === 'no' || !isCut)

  const give: Give = async (answer, cap) => {
    setBusy(true)
    const isGiven = await act(post(`/api/approvals/${id}`, { answer, cap }), ANSWERS[answer].done)
    if (isGiven) onAnswered()
    else setBusy(false)
    return isGiven
  }

  function pressed(answer: OperatorAnswer): void {
    if (!mayGive(answer)) return
    if (answer === 'always') setGranting(true)
    else void give(answer)
  }

  const select = (answer: OperatorAnswer) => () =>
    isArmed && bar.current?.querySelector<HTMLElement>(`[name=${answer}]`)?.focus()
  useKeys(Object.fromEntries(answers.map((answer) => [ANSWERS[answer].key, select(answer)])))

  return (
    <article class="card panel" aria-labelledby="intent">
      <header>
        <h2 id="intent" tabIndex={-1}>
          <Intent>{request.intent}</Intent>
        </h2>
        <p class="meta">
          <State of={request.taint} />
          <a href={href('sessions', request.session)}>
            Session <Text>{request.session}</Text>
          </a>
          <span>
            <Icon name="clock" /> Asked <When at={request.at} />, expires <When at={request.expiresAt} />
          </span>
        </p>
      </header>
      <Chain request={request} onShowAll={isCut ? () => setCut(false) : undefined} />
      <footer>
        <ul class="why" aria-label="Why you are asked">
          {reasons
            .filter(({ code }) => !TOLD.has(code))
            .map(({ message }) => (
              <li>
                <Text ordered>{message}</Text>
              </li>
            ))}
        </ul>
        <div class="answers" ref={bar}>
          {ORDER.filter((answer) => answers.includes(answer)).map((answer) => (
            <button
              type="button"
              name={answer}
              class={answer === (alarmOf(request) ? 'no' : 'once') ? 'primary' : undefined}
              aria-disabled={!mayGive(answer)}
              onClick={() => pressed(answer)}
              onKeyDown={(event) => event.repeat && event.key === 'Enter' && event.preventDefault()}
            >
              {ANSWERS[answer].label}
              <span aria-hidden="true">
                <kbd>{ANSWERS[answer].key}</kbd>
              </span>
            </button>
          ))}
        </div>
        <p class="fine">
          {isCut && 'Show all of the arguments before you allow this. '}
          Once covers these exact arguments.{' '}
          {answers.includes('task') && (
            <>
              A task covers <Scope request={request} /> until your next request, an hour at most.
            </>
          )}
        </p>
      </footer>
      {isGranting && <Always request={request} give={give} onClose={() => setGranting(false)} />}
    </article>
  )
}
