import { findAddresses } from '../effects/addresses.ts'
import { maskSecrets } from '../effects/secrets.ts'
import { fold } from '../policy/words.ts'
import type { Report } from '../scan/report.ts'
import { DAY_MS } from '../time.ts'
import type { Evidence, RequestView } from './api.ts'
import type { Core } from './core.ts'
import { digestOf } from './digest.ts'

const DEFAULT_DAYS = 7
const CONTENT_CHARS = 16_000
const PASSAGE_CHARS = 2000
const MARGIN_CHARS = 500
const MOST_PASSAGES = 20
const MOST_ADDRESSES = 200

/** `addresses` are those in the part of the content that was cut. */
type Kept = Evidence & { addresses: string[] }

const keyOf = (group: string, source: string): string => `evidence/${digestOf([group, source])}`

/** A secret that a cut has halved is not recognised. So more is masked than is kept, and that margin always goes. */
export function bounded(text: string, chars = PASSAGE_CHARS): string {
  const masked = maskSecrets(text.slice(0, chars + MARGIN_CHARS))
  return (text.length > chars + MARGIN_CHARS ? masked.slice(0, -MARGIN_CHARS) : masked).slice(0, chars)
}

export async function keepEvidence(core: Core, group: string, source: string, reports: Report[]): Promise<void> {
  const days = core.config.evidenceDays ?? DEFAULT_DAYS
  if (days === 0) return
  const content = reports.map((report) => report.content).join('\n\n')
  const reasons = reports.flatMap((report) => report.reasons).slice(0, MOST_PASSAGES)
  const isCause = ({ text }: { text: string }) =>
    Number(reasons.some(({ passage }) => passage && text.includes(passage)))
  const concealed = reports.flatMap((report) => report.concealed).sort((a, b) => isCause(b) - isCause(a))
  const passages = <T extends { text: string }>(all: T[]) =>
    all.slice(0, MOST_PASSAGES).map((one) => ({ ...one, text: bounded(one.text) }))
  const rest = content.slice(CONTENT_CHARS - 200, CONTENT_CHARS * 8)
  const kept: Kept = {
    content: bounded(content, CONTENT_CHARS),
    concealed: passages(concealed),
    stripped: passages(reports.flatMap((report) => report.stripped)),
    reasons: reasons.map((reason) => ({ ...reason, passage: bounded(reason.passage) })),
    addresses: [...new Set(findAddresses(rest).map(({ text }) => text))]
      .slice(0, MOST_ADDRESSES)
      .map((text) => bounded(text, 300)),
  }
  await core.store.put(keyOf(group, source), JSON.stringify(kept), Date.now() + days * DAY_MS)
}

async function load(core: Core, group: string, source: string): Promise<Kept | undefined> {
  const record = await core.store.get(keyOf(group, source))
  return record === undefined ? undefined : JSON.parse(record)
}

export async function evidenceOf(core: Core, group: string, source: string): Promise<Evidence | undefined> {
  const kept = await load(core, group, source)
  if (!kept) return undefined
  const { addresses, ...evidence } = kept
  return evidence
}

type Appearance = Omit<RequestView['destinations'][number], 'value'>

/** Tells where a destination first appeared among these sources, and whether a person could have seen it there. */
export async function firstSeen(
  core: Core,
  group: string,
  sources: { id: string }[],
): Promise<(value: string) => Appearance> {
  const texts = await Promise.all(
    sources.map(async ({ id }) => {
      const kept = await load(core, group, id)
      const hidden = [...(kept?.concealed ?? []), ...(kept?.stripped ?? [])].map(({ text }) => text)
      return {
        id,
        visible: fold([kept?.content, ...(kept?.addresses ?? [])].join('\n')),
        hidden: fold(hidden.join('\n')),
      }
    }),
  )
  return (value) => {
    // The model adds the data to a URL; the source gave only its start.
    for (const needle of [fold(value), fold(value).replace(/[?#].*/s, ''), fold(value).replace(/\/.*/s, '')]) {
      const first = needle && texts.find(({ visible, hidden }) => visible.includes(needle) || hidden.includes(needle))
      if (first) return { from: first.visible.includes(needle) ? 'visible' : 'hidden', source: first.id }
    }
    return { from: 'unknown' }
  }
}
