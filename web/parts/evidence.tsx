import type { ComponentChildren } from 'preact'
import { useState } from 'preact/hooks'
import type { Evidence, SourceView } from '../../src/guard/api.ts'
import { useLive } from '../live.ts'
import { encode } from '../route.ts'
import { capitalised } from '../words.ts'
import { Badge, Folded, Loaded, State, When } from './basics.tsx'
import { Icon } from './icon.tsx'
import { Highlighted, Prose, Text } from './text.tsx'

export const flaggedIn = ({ reasons }: Evidence): string[] => reasons.map(({ passage }) => passage)

export const useEvidence = (session: string, source: string) =>
  useLive<Evidence | null>(`/api/sessions/${encode(session)}/evidence/${encode(source)}`, { everyMs: 0 })

export const unseenIn = ({ concealed, stripped }: Evidence) => [
  ...concealed.map(({ carrier, text }) => ({ label: `Hidden text · ${carrier}`, text })),
  ...stripped.map(({ shape, text }) => ({ label: `Posed as the host · ${shape}`, text })),
]

export const Passage = ({ label, text, marks }: { label: string; text: string; marks: string[] }) => (
  <figure class={marks.some((mark) => mark && text.includes(mark)) ? 'passage bad' : 'passage warn'}>
    <figcaption>
      <Icon name="hidden" />
      <Text>{label}</Text>
    </figcaption>
    <blockquote>
      <Prose text={text} marks={marks} />
    </blockquote>
  </figure>
)

export const Unseen = ({ evidence }: { evidence: Evidence }) => (
  <>
    {unseenIn(evidence).map((passage) => (
      <Passage {...passage} marks={flaggedIn(evidence)} />
    ))}
  </>
)

/** Each finding once. One whose passage is in no text that was kept brings that passage along. */
export function Findings({ evidence }: { evidence: Evidence }) {
  const kept = [evidence.content, ...unseenIn(evidence).map(({ text }) => text)]
  const findings = evidence.reasons.map(({ message, passage }) => ({
    message,
    quote: kept.some((text) => text.includes(passage)) ? '' : passage,
  }))
  if (findings.length === 0) return null
  return (
    <ul class="bullets">
      {[...new Map(findings.map((one) => [one.message + one.quote, one])).values()].map(({ message, quote }) => (
        <li>
          <Text>{message}</Text> {quote && <Highlighted text={quote} passages={[quote]} />}
        </li>
      ))}
    </ul>
  )
}

/** Long text in a box that scrolls, also by keyboard. */
export const Scroll = ({ label, children }: { label: string; children: ComponentChildren }) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: Safari gives a scrolling box no focus by itself.
  <section class="scroll" tabIndex={0} aria-label={label}>
    {children}
  </section>
)

function Kept({ session, source }: { session: string; source: string }) {
  return (
    <div class="evidence">
      <Loaded from={useEvidence(session, source)}>
        {(evidence) =>
          evidence ? (
            <>
              <Findings evidence={evidence} />
              <Unseen evidence={evidence} />
              <Scroll label="Visible text">
                <Prose text={evidence.content || '(No visible text.)'} marks={flaggedIn(evidence)} />
              </Scroll>
              <p class="fine">Secrets are masked. Of a long text, the start is kept.</p>
            </>
          ) : (
            <p class="muted">The text of this source has expired, or was not kept.</p>
          )
        }
      </Loaded>
    </div>
  )
}

function Source({ session, source }: { session: string; source: SourceView }) {
  const [isOpen, setOpen] = useState(false)
  return (
    <details class="source" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <Icon name="chevron" />
        <span class="grow">
          <Text>{capitalised(source.description)}</Text>
          <span class="fine">
            <Text>{source.tool}</Text> · <When at={source.at} />
          </span>
        </span>
        {source.withheld && <Badge tone="plain">Withheld</Badge>}
        <State of={source.trust} />
      </summary>
      {isOpen && <Kept session={session} source={source.id} />}
    </details>
  )
}

const isClean = ({ trust }: SourceView): number => Number(trust === 'clean')

/** Those that were flagged, then the others, each newest first. A source opens to what was found in it. */
export const Sources = ({ session, sources }: { session: string; sources: SourceView[] }) => (
  <Folded>
    <div class="sources">
      {sources
        .toReversed()
        .sort((a, b) => isClean(a) - isClean(b))
        .map((source) => (
          <Source key={`${source.id} ${source.at}`} session={session} source={source} />
        ))}
    </div>
  </Folded>
)
