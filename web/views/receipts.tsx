import { useRef, useState } from 'preact/hooks'
import type { Receipt } from '../../src/receipts/receipt.ts'
import type { Verification } from '../../src/server/inbox/views.ts'
import { useLive } from '../live.ts'
import { Callout, Empty, Failed, Heading, isState, Loaded, State, When } from '../parts/basics.tsx'
import { Icon } from '../parts/icon.tsx'
import { Text } from '../parts/text.tsx'
import { encode, href } from '../route.ts'
import { capitalised, counted, pretty } from '../words.ts'

const PAGE = 100
const MOST = 2000

function Verdict() {
  const { data, failure } = useLive<Verification>('/api/receipts/verification', { everyMs: 0, slow: true })
  if (failure) return <Failed failure={failure} />
  if (!data) {
    return (
      <Callout tone="plain" icon="clock" title="Verifying the log…">
        <p>Every link of the chain is being checked.</p>
      </Callout>
    )
  }
  if (!data.ok) {
    return (
      <Callout tone="bad" icon="alert" title="The log does not verify">
        <p>
          Line {data.line}: {data.fault}. Do not trust the receipts from there on.
        </p>
      </Callout>
    )
  }
  return (
    <Callout tone="good" icon="shield" title={`${counted(data.receipts, 'receipt')} verified`}>
      <p>
        The chain was whole and signed at <When at={data.at} clock />. To catch a rollback as well, keep the output of{' '}
        <code>glovebox audit head</code> somewhere else.
      </p>
    </Callout>
  )
}

function Row({ receipt }: { receipt: Receipt }) {
  const { seq, at, action, session, facts } = receipt
  const [isOpen, setOpen] = useState(false)
  const state = facts.outcome ?? facts.trust
  const subject = facts.tool ?? facts.answer ?? facts.lifted ?? facts.server ?? facts.mode ?? facts.grant ?? ''
  return (
    <details class="source receipt" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <Icon name="chevron" />
        <span class="number fine">{seq}</span>
        <When at={at} clock />
        <span class="what">
          <Text>{capitalised(action)}</Text> <Text exact>{String(subject)}</Text>
        </span>
        <span class="who muted">
          <Text>{String(session ?? '')}</Text>
        </span>
        <span class="state">{isState(state) && <State of={state} />}</span>
      </summary>
      {isOpen && (
        <div class="evidence">
          <p class="arguments mono prose">
            <Text>{pretty(receipt)}</Text>
          </p>
        </div>
      )}
    </details>
  )
}

export function Receipts({ session }: { session: string | null }) {
  const [limit, setLimit] = useState(PAGE)
  const [checks, setChecks] = useState(0)
  const only = session === null ? '' : `&session=${encode(session)}`
  const receipts = useLive<Receipt[]>(`/api/receipts?limit=${limit}${only}`, { everyMs: 5000 })
  // The rows stay while older ones load, or the page would jump to its top.
  const shown = useRef(receipts.data)
  shown.current = receipts.data ?? shown.current
  return (
    <>
      <Heading title="Receipts" lead="The signed record of every decision. It holds no content.">
        <button type="button" onClick={() => setChecks(checks + 1)}>
          Verify again
        </button>
      </Heading>
      <div role="status">
        <Verdict key={checks} />
      </div>
      {session !== null && (
        <p class="muted">
          Only those of session <Text>{session}</Text>. <a href={href('receipts')}>Show all</a>
        </p>
      )}
      <div class="panel">
        <Loaded from={{ ...receipts, data: shown.current }}>
          {(all) =>
            all.length > 0 ? (
              <div class="sources">
                {all.toReversed().map((receipt) => (
                  <Row key={`${receipt.key} ${receipt.seq}`} receipt={receipt} />
                ))}
              </div>
            ) : (
              <Empty icon="receipt" title="No receipts yet">
                <p>Each decision, result and approval leaves one.</p>
              </Empty>
            )
          }
        </Loaded>
      </div>
      {receipts.data?.length === limit &&
        (limit < MOST ? (
          <button type="button" class="older" onClick={() => setLimit(Math.min(MOST, limit * 3))}>
            Show older receipts
          </button>
        ) : (
          <p class="muted">
            <code>glovebox audit export</code> prints the whole log.
          </p>
        ))}
    </>
  )
}
