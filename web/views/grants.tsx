import { diffWordsWithSpace } from 'diff'
import { useMemo, useState } from 'preact/hooks'
import type { DefinitionView, GrantView } from '../../src/guard/api.ts'
import { post, send } from '../api.ts'
import { type Live, useLive } from '../live.ts'
import { act, Dialog } from '../parts/action.tsx'
import { Badge, Callout, Empty, Heading, Loaded, Panel, When } from '../parts/basics.tsx'
import { Text, ToolName } from '../parts/text.tsx'
import { pretty } from '../words.ts'

const DIFF_MS = 200
const SHOWN_USES = 20

const textOf = (definition: unknown): string => (typeof definition === 'string' ? definition : pretty(definition))

/** The whole of the new definition, with what differs from the accepted one marked. */
function Changes({ view: { pinned, offered } }: { view: DefinitionView }) {
  const [was, now] = [textOf(pinned ?? offered), textOf(offered)]
  const changes = useMemo(
    () =>
      diffWordsWithSpace(was, now, { timeout: DIFF_MS }) ?? [
        { value: `${was}\n`, removed: true, added: false },
        { value: now, removed: false, added: true },
      ],
    [was, now],
  )
  return (
    <p class="arguments mono prose diff">
      {changes.map(({ value, added, removed }) => {
        const Tag = added ? 'ins' : removed ? 'del' : 'span'
        return (
          <Tag>
            <Text>{value}</Text>
          </Tag>
        )
      })}
    </p>
  )
}

/** A server can change its offer while the person reads. The version on screen stays until they ask for the new one. */
function Definition({ latest }: { latest: DefinitionView }) {
  const [view, show] = useState(latest)
  return <Version key={view.id} view={view} onShowLatest={view.id === latest.id ? undefined : () => show(latest)} />
}

function Version({ view, onShowLatest }: { view: DefinitionView; onShowLatest: (() => void) | undefined }) {
  const { id, name, server, status, reasons } = view
  const [isOpen, setOpen] = useState(false)
  const run = () => act(post(`/api/definitions/${id}/accept`), 'Accepted the definition.')
  return (
    <li>
      <div class="row">
        <div class="grow">
          <span class="name">
            <ToolName tool={name} server={server} />
          </span>
          <span class="fine">
            <Text>{[...new Set(reasons.map(({ message }) => message))].join(' ')}</Text>
          </span>
        </div>
        <Badge tone={status === 'changed' ? 'warn' : 'bad'}>{status === 'changed' ? 'Changed' : 'Flagged'}</Badge>
        <button type="button" onClick={onShowLatest ?? (() => setOpen(true))}>
          {onShowLatest ? 'Show the new version' : 'Accept…'}
        </button>
      </div>
      {onShowLatest && <Callout tone="warn" icon="alert" title="The server has replaced this version with another" />}
      <Changes view={view} />
      {isOpen && !onShowLatest && (
        <Dialog title="Accept this definition" onClose={() => setOpen(false)} confirm={{ label: 'Accept', run }}>
          <p>
            Agents will read this version of <ToolName tool={name} server={server} />, and may do what it says.
          </p>
        </Dialog>
      )}
    </li>
  )
}

function Grant({ grant }: { grant: GrantView }) {
  const { id, destinations, folder, used, uses, cap, at } = grant
  const revoke = () => act(send(`/api/grants/${id}`, { method: 'DELETE' }), 'Revoked.')
  return (
    <li>
      <div class="row">
        <div class="grow">
          <span class="name" id={`grant-${id}`}>
            <ToolName {...grant} />
          </span>
          {destinations.map((destination) => (
            <span>
              <Text exact>{destination}</Text>
            </span>
          ))}
          {folder !== undefined && (
            <span class="fine">
              In <Text exact>{folder}</Text>
            </span>
          )}
          <span class="fine">
            Granted <When at={at} />
          </span>
        </div>
        <label class="usage fine">
          {used >= cap ? 'Used up:' : 'Used'} {used.toLocaleString('en')} of {cap.toLocaleString('en')}
          <progress value={used} max={cap} />
        </label>
        <button type="button" aria-describedby={`grant-${id}`} onClick={({ detail }) => detail < 2 && revoke()}>
          Revoke
        </button>
      </div>
      {uses.length > 0 && (
        <details class="more">
          <summary>Latest uses</summary>
          {uses
            .slice(-SHOWN_USES)
            .reverse()
            .map((use) => (
              <p class="fine">
                <When at={use.at} clock /> <Text exact>{use.on.join(', ')}</Text>
              </p>
            ))}
        </details>
      )}
    </li>
  )
}

export function Grants({ definitions }: { definitions: Live<DefinitionView[]> }) {
  const grants = useLive<GrantView[]>('/api/grants')
  return (
    <>
      <Heading title="Grants and tools" lead="What may run without a question, and tools that are held back." />
      <Panel title="Tool definitions held back">
        <Loaded from={definitions}>
          {(held) =>
            held.length > 0 ? (
              <ul class="rows">
                {held.map((view) => (
                  <Definition key={JSON.stringify([view.server, view.kind, view.name])} latest={view} />
                ))}
              </ul>
            ) : (
              <p class="none">None. A tool whose definition changes is kept from agents until you accept it here.</p>
            )
          }
        </Loaded>
      </Panel>
      <Panel title="Standing grants">
        <Loaded from={grants}>
          {(all) =>
            all.length > 0 ? (
              <ul class="rows">
                {all.map((grant) => (
                  <Grant key={grant.id} grant={grant} />
                ))}
              </ul>
            ) : (
              <Empty icon="key" title="No standing grants">
                <p>Answer a request with Always, and it appears here with a count of its uses.</p>
              </Empty>
            )
          }
        </Loaded>
      </Panel>
    </>
  )
}
