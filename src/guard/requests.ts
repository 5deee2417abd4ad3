import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import type { CallEffects } from '../effects/call.ts'
import { webUrl } from '../effects/hosts.ts'
import { GloveboxError } from '../errors.ts'
import { intentOf, targetsOf } from '../policy/chain.ts'
import type { Asked, Parked } from '../policy/events.ts'
import { REQUEST_LIFE } from '../policy/state.ts'
import type { Answer, Reason } from '../policy/verdict.ts'
import { mentions, type Request } from '../policy/words.ts'
import { excerpt } from '../printable.ts'
import type { Call, OperatorAnswer, RequestView } from './api.ts'
import type { Core } from './core.ts'
import { digestOf, idOf } from './digest.ts'
import { bounded, firstSeen } from './evidence.ts'
import { checkCap } from './grants.ts'
import { type Group, readGroup, updateGroup } from './groups.ts'
import { unlessDamaged } from './journal.ts'

const REQUESTS = 'request/'
const MOST_WAITING = 100
const SHOWN_SOURCES = 20
const SHOWN_TARGETS = 50
const SORTED_TARGETS = 2000
const ASKED_CHARS = 4000
const POLL_MS = 200
const READ_AT_ONCE = 64
const DEFAULT_CAP = 100

/** The arguments are content, so they are kept beside the stream, in a record that expires. */
type RequestRecord = Omit<RequestView, 'answers' | 'covers' | 'sources' | 'destinations' | 'expiresAt'> & {
  targets: string[]
}

interface Question {
  call: Call
  effects: CallEffects
  asked: Asked
  reasons: Reason[]
  unattended: boolean
  now: number
}

/** An agent with nobody to ask rephrases for hours. Its tries at one destination are one question. */
function keyOf({ effects, asked, unattended }: Question): string {
  const targets = unattended
    ? targetsOf(effects).map((target) => (target.includes('@') ? target : (webUrl(target)?.host ?? target)))
    : []
  return targets.length > 0 ? digestOf([effects.tool, effects.server, [...new Set(targets)].sort()]) : asked.digest
}

/** Of a long list, those that the user named are the first to go, or a planted address could hide behind them. */
function shownTargets(effects: CallEffects, requests: Request[]): string[] {
  const targets = [...new Set(targetsOf(effects))].slice(0, SORTED_TARGETS)
  if (targets.length <= SHOWN_TARGETS) return targets
  const named = new Set(targets.filter((value) => mentions(requests, value)))
  return [...targets.filter((value) => !named.has(value)), ...named].slice(0, SHOWN_TARGETS)
}

/** The request under which a question waits: the one already open, or a new one. Nothing if too many wait. */
export async function park(core: Core, { id: session, state }: Group, question: Question): Promise<Parked | undefined> {
  const { call, effects, asked, reasons, now } = question
  const key = keyOf(question)
  const open = [...state.parked.values()].filter(({ expiresAt }) => expiresAt > now)
  const same = open.find((request) => request.key === key)
  if (same || open.length >= MOST_WAITING) return same

  // The id follows from the exact call, so that what a person is shown under it is what their answer releases.
  const id = idOf([session, asked.digest, now])
  const { tool, server } = effects
  const record: RequestRecord = {
    id,
    session,
    tool,
    args: call.args,
    reasons,
    at: now,
    targets: shownTargets(effects, state.requests),
    intent: intentOf(effects),
    taint: state.taint,
    ...(server !== undefined && { server }),
    ...(state.requests[0] && { asked: bounded(state.requests[0].text, ASKED_CHARS) }),
  }
  const expiresAt = now + REQUEST_LIFE
  await core.store.put(REQUESTS + id, JSON.stringify(record), expiresAt)
  return { ...asked, id, key, expiresAt }
}

interface Open {
  record: RequestRecord
  request: Parked
  group: Group
}

async function recordAt(core: Core, key: string): Promise<RequestRecord | undefined> {
  const value = await core.store.get(key)
  return value === undefined ? undefined : JSON.parse(value)
}

/**
 * A record is written before its request is parked, and may outlive it: after a crash, or when its session joins
 * another group. So only the group says whether it waits. A damaged one can take no answer, and must not hide the rest.
 */
async function parkedAs(core: Core, { id, session }: Pick<RequestRecord, 'id' | 'session'>) {
  const group = await readGroup(core, session).catch(unlessDamaged)
  const request = group?.state.parked.get(id)
  return group && request && { request, group }
}

/** What `read` finds for each waiting request's key. A few at a time, so that agents' calls get their turns. */
async function eachRequest<T>(core: Core, read: (key: string) => Promise<T | undefined>): Promise<T[]> {
  const keys = await core.store.keys(REQUESTS)
  const found: (T | undefined)[] = []
  while (keys.length > 0) found.push(...(await Promise.all(keys.splice(0, READ_AT_ONCE).map(read))))
  return found.filter((one) => one !== undefined)
}

async function openRequest(core: Core, key: string): Promise<Open | undefined> {
  const record = await recordAt(core, key)
  const parked = record && (await parkedAs(core, record))
  return parked && { record, ...parked }
}

const oldestFirst = (a: { at: number }, b: { at: number }): number => a.at - b.at

type WhereFrom = Awaited<ReturnType<typeof firstSeen>>

function viewOf({ record: { targets, ...record }, request, group }: Open, whereFrom: WhereFrom): RequestView {
  // What the session read after it asked is no cause of the question.
  const read = group.state.sources.filter(({ at }) => at <= record.at).map(({ flagged, ...source }) => source)
  const destinations = targets.map((value): RequestView['destinations'][number] => {
    if (mentions(group.state.requests, value)) return { value, from: 'user' }
    const first = whereFrom(value)
    return read.some(({ id }) => id === first.source) ? { value, ...first } : { value, from: 'unknown' }
  })
  return {
    ...record,
    answers: request.scope ? ['once', 'task', 'always', 'no'] : ['once', 'no'],
    ...(request.scope && { covers: request.scope.destinations }),
    sources: read.filter(
      ({ id, trust }, index) =>
        index >= read.length - SHOWN_SOURCES || trust !== 'clean' || destinations.some(({ source }) => source === id),
    ),
    destinations,
    expiresAt: request.expiresAt,
  }
}

export async function pendingRequests(core: Core): Promise<RequestView[]> {
  const lookups = new Map<string, WhereFrom>()
  const views: RequestView[] = []
  for (const open of await eachRequest(core, (key) => openRequest(core, key))) {
    const { id, state } = open.group
    const whereFrom = lookups.get(id) ?? (await firstSeen(core, id, state.sources))
    lookups.set(id, whereFrom)
    views.push(viewOf(open, whereFrom))
  }
  return views.sort(oldestFirst)
}

type Waiting = Pick<RequestView, 'id' | 'at'>

/** Lists the waiting requests, for a caller that polls. A record never changes, so each is read once. */
export function waitingLister(core: Core): () => Promise<Waiting[]> {
  let known = new Map<string, Pick<RequestRecord, 'id' | 'at' | 'session'>>()
  return async () => {
    const kept: typeof known = new Map()
    const waiting = await eachRequest(core, async (key) => {
      const record = known.get(key) ?? (await recordAt(core, key))
      if (!record) return undefined
      const { id, at, session } = record
      kept.set(key, { id, at, session })
      return (await parkedAs(core, record)) && { id, at }
    })
    known = kept
    return waiting.sort(oldestFirst)
  }
}

/** An untyped caller may pass `false` or `"deny"`. Only a known yes is one. */
export const plainAnswer = (given: unknown): Answer => (given === 'once' || given === 'task' ? given : 'no')

export async function answerRequest(core: Core, id: string, given: OperatorAnswer, cap = DEFAULT_CAP): Promise<void> {
  if (given === 'always') checkCap(cap)
  const gone = new GloveboxError('ERR_NOT_FOUND', `No request ${excerpt(id)} is waiting.`, {
    hint: 'It may have been answered or have expired. `glovebox pending` lists those that wait.',
  })
  const record = await recordAt(core, REQUESTS + id)
  if (!record) throw gone
  const { session } = record
  const answer = given === 'always' ? 'once' : plainAnswer(given)
  const request = await updateGroup(core, session, ({ state }) => {
    const found = state.parked.get(id)
    if (!found || (!found.scope && (given === 'task' || given === 'always'))) return { value: found }
    return {
      value: found,
      events: [{ type: 'answered', request: id, answer }],
      receipts: [
        {
          action: 'approval',
          session,
          facts: { request: id, answer: given === 'always' ? given : answer, by: 'operator' },
        },
      ],
    }
  })
  if (!request) throw gone
  if (given === 'task' || given === 'always') {
    if (!request.scope)
      throw new GloveboxError('ERR_USAGE', 'This call can only be approved once, for its exact arguments.')
    if (given === 'always') await core.grants.add({ ...request.scope, cap })
  }
  await closeRequest(core, id)
}

/** For a request that is no longer parked: ends the waits for it, and drops its arguments. */
export function closeRequest(core: Core, id: string): Promise<void> {
  core.answers.emit(id)
  return core.store.remove(REQUESTS + id)
}

/** An answer in this process wakes the wait at once; one from another process is seen at the next look. */
export async function waitForAnswer(
  core: Core,
  session: string,
  id: string,
  timeoutMs: number,
  givenUp?: AbortSignal,
): Promise<Answer | undefined> {
  const deadline = performance.now() + timeoutMs
  for (;;) {
    const { state } = await readGroup(core, session)
    const left = deadline - performance.now()
    if (!state.parked.has(id) || left <= 0 || givenUp?.aborted) return state.answers.get(id)
    const done = new AbortController()
    const { signal } = done
    await Promise.race([once(core.answers, id, { signal }), sleep(Math.min(POLL_MS, left), undefined, { signal })])
    done.abort()
  }
}
