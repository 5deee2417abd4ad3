import type { Config } from '../config/schema.ts'
import type { CallEffects } from '../effects/call.ts'
import { messageOf } from '../errors.ts'
import { parsedIfJson, stringsOf } from '../json.ts'
import type { Facts, SessionEvent, Source } from '../policy/events.ts'
import { learn } from '../policy/learn.ts'
import { describeSource, type Provenance, provenanceOf } from '../policy/provenance.ts'
import { excerpt } from '../printable.ts'
import type { Report, Trust } from '../scan/report.ts'
import type { ReceiptDraft } from '../store/store.ts'
import { distrusts } from '../tokens/permit.ts'
import type { Admitted, CallResult } from './api.ts'
import type { Bearer } from './bearer.ts'
import type { Core, Seat } from './core.ts'
import { deliver, partsOf, textInBytes, textOf, unchanged, withheld } from './delivery.ts'
import { keepEvidence } from './evidence.ts'
import { explained } from './failure.ts'
import type { GroupState } from './group-state.ts'
import { type Group, readGroup, updateSeat } from './groups.ts'
import { markOfResult, share } from './kinship.ts'
import { type Screened, screen } from './screen.ts'
import { settingOf } from './setting.ts'

export type NumberedResult = CallResult & { id: string }

/** Checks the result's token against the group that it arrives in. */
type Presenter = (state: GroupState) => Bearer

/** A result, with all that is known about it before it is read. */
interface Arrival {
  /** Of the call that it belongs to. */
  id: string
  result: NumberedResult
  group: Group
  bearer: Bearer
  config: Config
  call: CallEffects
  provenance: Provenance
  /** What is quarantined is held back, and does not quarantine the session. */
  withhold: boolean
}

/** What reading it found. */
interface Reading {
  screened: Screened[]
  reports: Report[]
  /** Each part as delivered, parsed if it is JSON. */
  values: unknown[]
  failure: unknown
  trust: Trust
  taints: boolean
}

const TAIL_CHARS = 400
const TRUSTS: readonly Trust[] = ['clean', 'suspect', 'quarantine']

/** Reads a result, and records what the session has now seen before any of it is released. */
export async function admitResult(
  core: Core,
  seat: Seat,
  result: NumberedResult,
  bearerIn: Presenter,
): Promise<Admitted> {
  const group = await readGroup(core, seat.id)
  // The gateway has read and wrapped it already; this is the hook seeing the same text go by.
  if (result.joins === undefined && group.state.calls.get(result.id)?.relay === 'admitted') return unchanged(result)

  const arrival = await arrivalOf(core, seat, group, result, bearerIn(group.state))
  const reading = await read(core, arrival)
  if (result.aside && !reading.taints) return unchanged(result)

  const admitted =
    reading.failure === undefined
      ? deliver(result, reading.screened, reading.trust, reading.taints && arrival.provenance.kind !== 'own')
      : withheld(result, `Glovebox withheld this result. ${explained(reading.failure)}`)
  const source = sourceOf(arrival, reading, admitted)
  await record(core, seat, arrival, reading, { source, admitted })
  report(core, arrival, reading, source)
  return admitted
}

async function arrivalOf(
  core: Core,
  seat: Seat,
  group: Group,
  result: NumberedResult,
  bearer: Bearer,
): Promise<Arrival> {
  const { options } = seat
  const id = result.joins ?? result.id
  const { config, effectsOf } = await settingOf(core, group.state, options)
  const call = effectsOf(result)
  let provenance: Provenance = result.aside
    ? { kind: 'trusted', origin: 'tool' }
    : provenanceOf(call, group.state.calls.get(id)?.outcome === 'confine')
  if (!result.aside && bearer.chain && distrusts(bearer.chain, bearer.tool, call))
    provenance = { ...provenance, kind: 'external' }
  const nobodyWatches = options.withhold === true || options.unattended === true || config.mode === 'unattended'
  return { id, result, group, bearer, config, call, provenance, withhold: provenance.kind !== 'own' && nobodyWatches }
}

/** A project's instruction files are written to give an agent orders. */
const readsInstructions = ({ acts }: CallEffects): boolean =>
  acts.length > 0 && acts.every((act) => act.kind === 'read' && act.file.zone === 'steering')

/** Scans each part. A failure is kept, not thrown: the session is tainted by what it was about to be given. */
async function read(core: Core, { id, result, group, config, call, provenance, withhold }: Arrival): Promise<Reading> {
  const { kind, origin, place } = provenance
  const { detector } = core
  const options = { detector, limits: config.limits, origin, source: place ?? call.tool, ref: id, reader: group.id }
  const isPrompt = result.isPrompt || (kind === 'own' && readsInstructions(call))
  const screened: Screened[] = []
  let failure: unknown
  try {
    for (const part of partsOf(result)) {
      const before = screened.at(-1)?.report.content.slice(-TAIL_CHARS) ?? core.tails.get(group.id)
      // The agent sees a workspace file exactly as it is, so that is how it is read.
      const asSeen =
        kind === 'own' && !part.base64
          ? { value: textInBytes(part.value) ?? stringsOf(part.value).join('\n'), type: 'text/plain' }
          : part
      const precededBy = kind === 'external' ? before : undefined
      screened.push(
        await screen(core.scanPart, asSeen, {
          withhold,
          isPrompt,
          pardoned: group.state.pardoned,
          precededBy,
          ...options,
        }),
      )
    }
  } catch (error) {
    failure = error
  }
  const partlyUnread = failure !== undefined || (kind === 'external' && Boolean(result.unread?.length))
  const trust =
    TRUSTS[Math.max(Number(partlyUnread), ...screened.map((part) => TRUSTS.indexOf(part.trust)))] ?? 'suspect'
  return {
    screened,
    failure,
    trust,
    taints: kind === 'external' || trust !== 'clean',
    reports: screened.map(({ report }) => report),
    values: screened.map(({ value }) => parsedIfJson(value)),
  }
}

function sourceOf({ id, call, provenance, withhold }: Arrival, reading: Reading, admitted: Admitted): Source {
  const { screened, trust, taints, values } = reading
  const flagged = screened.flatMap((part) => part.flagged)
  return {
    id,
    tool: call.tool,
    trust,
    description: taints ? describeSource(call, provenance, values) : '',
    withheld: admitted.withheld || (withhold && flagged.length > 0),
    ...(flagged.length > 0 && { flagged }),
  }
}

function factsOf({ result, call, provenance, config }: Arrival, reading: Reading, admitted: Admitted): Facts {
  const { values, reports, trust } = reading
  const hidden = reports.flatMap(({ concealed, stripped }) => [...concealed, ...stripped].map(({ text }) => text))
  const seen = {
    values,
    text: [...stringsOf(values), ...hidden].join('\n'),
    links: reports.flatMap(({ links }) => links),
    pageUrl: partsOf(result)[0]?.source,
    clean: trust === 'clean',
    error: result.error === true || admitted.withheld,
  }
  return learn(call, seen, provenance, config)
}

/** Puts the taint of the session and of its token's holders on disk, with the receipt and the evidence. */
async function record(
  core: Core,
  seat: Seat,
  arrival: Arrival,
  reading: Reading,
  { source, admitted }: { source: Source; admitted: Admitted },
): Promise<void> {
  const { id, result, group, bearer } = arrival
  const { trust, taints, reports } = reading
  const facts = factsOf(arrival, reading, admitted)
  const event: SessionEvent = {
    type: 'admitted',
    id,
    facts,
    ...(taints && { source }),
    ...(result.error && { error: true }),
    ...(result.joins !== undefined && !result.aside && { relayed: true }),
  }
  const receipt: ReceiptDraft = {
    action: 'result',
    session: seat.id,
    facts: { call: id, tool: source.tool, trust, taints, withheld: source.withheld, stripped: admitted.stripped },
    content: partsOf(result)
      .map(({ value }) => textOf(value))
      .join('\n'),
  }
  await Promise.all([
    updateSeat(core, seat, async ({ state }, now) => {
      const events = await share(core, state, bearer, markOfResult(taints ? source : undefined, facts, now))
      return { value: undefined, events: [...events, event], receipts: [receipt] }
    }),
    taints && keepEvidence(core, group.id, id, reports),
  ])
}

/** Keeps the result's end for the next scan, and tells the log what was found. */
function report(core: Core, { group, provenance }: Arrival, { reports, failure }: Reading, source: Source): void {
  if (provenance.kind === 'external') {
    // A result's last part is often its metadata. Its prose is the longest.
    const prose = reports.reduce((longest, { content }) => (content.length > longest.length ? content : longest), '')
    core.tails.set(group.id, source.withheld ? '' : prose.slice(-TAIL_CHARS))
  }
  const markers = reports.reduce((sum, { stripped }) => sum + stripped.length, 0)
  const done = provenance.kind === 'own' ? 'found' : 'stripped'
  if (markers > 0) core.log(`${done} ${markers} marker${markers > 1 ? 's' : ''} in ${source.description}`)
  if (failure !== undefined) core.log(`withheld ${source.description}: ${excerpt(messageOf(failure), 300)}`)
}
