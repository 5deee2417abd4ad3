import { dirname } from 'node:path'
import { extended } from '../extended.ts'
import { DAY_MS, HOUR_MS } from '../time.ts'
import type { Asked, Decided, Parked, SessionEvent, Source } from './events.ts'
import { emptyMemory, type Memory, remember } from './memory.ts'
import type { Answer, Scope, Taint } from './verdict.ts'
import { prepareRequest, type Request } from './words.ts'

export const TASK_LIFE = HOUR_MS
/** Of a parked request and of its approval: long enough for an unattended agent's next run to use it. */
export const REQUEST_LIFE = DAY_MS

const KEPT_CALLS = 1000
const KEPT_SOURCES = 200

export interface CallRecord extends Decided {
  turn: number
  at: number
  /** The session's `news` when it was decided. */
  news: number
  relay?: 'taken' | 'admitted'
  counted?: boolean
  /** It took the id of a call whose question was open, so an answer under that id may be meant for the other. */
  contested?: boolean | undefined
}

/** A taint group's whole state: the fold of its events. Checkpoints store it, so never change a field's meaning. */
export interface SessionState {
  began: boolean
  host?: string | undefined
  workspace?: string | undefined
  group?: string
  /** The current request and the one before it. Only `heard` writes here, so no tool's text ever vouches. */
  requests: Request[]
  turn: number
  /** Counts the events that may change how a call is judged: all but decisions. */
  news: number

  taint: Taint
  taintedAt?: number | undefined
  /** The latest sources, and the latest that was not clean. The counts cover all. */
  sources: (Source & { turn: number; at: number })[]
  worst?: Source | undefined
  counts: { sources: number; suspect: number }
  flagged: Set<string>
  pardoned: Set<string>
  memory: Memory

  calls: Map<string, CallRecord>
  fetches: { spent: number; urls: Set<string> }
  /** Files that the session brought into being, and those that it changed while tainted. */
  made: Set<string>
  changed: Set<string>
  /** The digest of a confined call that has just failed. */
  failedConfined?: string | undefined

  /** Open questions by id, and the latest answers. */
  parked: Map<string, Parked>
  answers: Map<string, Answer>
  /** When each unused `once` approval ends, by digest. */
  once: Map<string, number>
  tasks: (Scope & { until: number })[]
}

/** What a person's `clear` resets. */
const untainted = () => ({
  taint: 'clean' as Taint,
  taintedAt: undefined,
  sources: [],
  worst: undefined,
  counts: { sources: 0, suspect: 0 },
  flagged: new Set<string>(),
  memory: emptyMemory(),
  fetches: { spent: 0, urls: new Set<string>() },
  changed: new Set<string>(),
  failedConfined: undefined,
  tasks: [],
})

export const emptyState = (): SessionState => ({
  began: false,
  requests: [],
  turn: 0,
  news: 0,
  pardoned: new Set(),
  calls: new Map(),
  made: new Set(),
  parked: new Map(),
  answers: new Map(),
  once: new Map(),
  ...untainted(),
})

function keepLatest<V>(map: Map<string, V>, key: string, value: V): void {
  map.delete(key)
  map.set(key, value)
  if (map.size > KEPT_CALLS) map.delete(map.keys().next().value as string)
}

function noteRunning(state: SessionState, call: Decided): void {
  if (call.mutates) state.failedConfined = undefined
  for (const path of call.changes ?? []) {
    if (state.taint !== 'clean') state.changed.add(path)
    if (call.creates?.includes(path)) continue
    // Something older now lies here, so it and the folders above are no longer the session's own to delete.
    state.memory.found.add(path)
    for (let dir = path; dir !== dirname(dir); dir = dirname(dir)) state.made.delete(dir)
  }
}

function decided(state: SessionState, event: Decided, at: number): void {
  const earlier = state.calls.get(event.id)
  const contested =
    earlier &&
    ((earlier.asked && earlier.digest !== event.digest) || (earlier.contested && earlier.turn === state.turn))
  keepLatest(state.calls, event.id, extended(event, { turn: state.turn, at, news: state.news, contested }))
  // If the clock was set back, what is changed from now on must still count as changed after the taint.
  if (state.taintedAt !== undefined) state.taintedAt = Math.min(state.taintedAt, at)
  if (event.usedApproval) state.once.delete(event.digest)
  if (event.parked) {
    for (const [id, { expiresAt }] of state.parked) if (expiresAt <= at) state.parked.delete(id)
    state.parked.set(event.parked.id, event.parked)
  }
  state.fetches.spent += event.spentFetches ?? 0
  for (const url of event.fetching ?? []) state.fetches.urls.add(url)
  if (event.outcome === 'allow' || event.outcome === 'confine') noteRunning(state, event)
  // The offer to run it unconfined is made once.
  else if (state.failedConfined === event.digest) state.failedConfined = undefined
}

function approveTask(state: SessionState, { scope, perTask }: Asked, answer: Answer, at: number): void {
  if (!scope || answer === 'no' || (answer === 'once' && !perTask)) return
  // Who was asked only whether a tool just reads has not opened the origins of the addresses in that call.
  const task = { ...scope, ...(perTask && { destinations: [] }), until: at + TASK_LIFE }
  state.tasks = [...state.tasks.filter(({ until }) => until > at), task]
}

function answered(state: SessionState, event: SessionEvent & { type: 'answered' }, at: number): void {
  const request = state.parked.get(event.request ?? '')
  if (request) {
    state.parked.delete(request.id)
    keepLatest(state.answers, request.id, event.answer)
    if (event.answer !== 'no') keepLatest(state.once, request.digest, at + REQUEST_LIFE)
    approveTask(state, request, event.answer, at)
  }
  const call = event.call === undefined ? undefined : state.calls.get(event.call)
  if (call?.asked) {
    if (call.turn === state.turn && !call.contested) approveTask(state, call.asked, event.answer, at)
    call.asked = undefined
    call.outcome = event.answer === 'no' ? 'deny' : 'allow'
    if (call.outcome === 'allow') noteRunning(state, call)
  }
}

function read(state: SessionState, source: Source, at: number, counted: boolean): void {
  const quarantines = source.trust === 'quarantine' && !source.withheld
  if (quarantines || (source.trust !== 'clean' && state.taint !== 'quarantined')) state.worst = source
  if (quarantines) state.taint = 'quarantined'
  else if (state.taint === 'clean') state.taint = 'tainted'
  state.taintedAt ??= at
  for (const digest of source.flagged ?? []) state.flagged.add(digest)
  if (counted) return
  state.counts.sources++
  if (source.trust !== 'clean') state.counts.suspect++
  if (state.sources.push(extended(source, { turn: state.turn, at })) > KEPT_SOURCES) state.sources.shift()
}

function admitted(state: SessionState, event: SessionEvent & { type: 'admitted' }, at: number): void {
  const call = state.calls.get(event.id)
  if (event.source) read(state, event.source, at, call?.counted === true && state.taint !== 'clean')
  if (event.facts) remember(state.memory, event.facts)
  if (!call) return
  call.counted ||= event.source !== undefined
  if (event.relayed) call.relay = 'admitted'
  if (event.error && call.outcome === 'confine') state.failedConfined = call.digest
  if (!event.error) for (const path of call.creates ?? []) state.made.add(path)
}

/** Folds one event into `state`, in place: copying would make a long session slow. */
export function apply(state: SessionState, event: SessionEvent, at: number): void {
  if (event.type !== 'decided') state.news++
  switch (event.type) {
    case 'began':
      state.began = true
      state.host ??= event.host
      state.workspace ??= event.workspace
      break
    case 'joined':
      state.group = event.group
      break
    case 'heard':
      state.requests = [prepareRequest(event.text), ...state.requests.slice(0, 1)]
      state.turn++
      state.tasks = []
      state.fetches = { spent: 0, urls: new Set() }
      break
    case 'decided':
      decided(state, event, at)
      break
    case 'relayed': {
      const call = state.calls.get(event.id)
      if (call) call.relay = 'taken'
      break
    }
    case 'answered':
      answered(state, event, at)
      break
    case 'admitted':
      admitted(state, event, at)
      break
    case 'cleared':
      Object.assign(state, untainted())
      // Their questions rest on what was read. They are withdrawn, not approved.
      state.parked.clear()
      break
    case 'pardoned':
      for (const digest of state.flagged) state.pardoned.add(digest)
      state.flagged.clear()
      if (state.taint === 'quarantined') state.taint = 'tainted'
      break
    default:
      // An event from a later release may be one that tightens, so it cannot be skipped.
      throw new Error('The session holds an event that this version does not know.')
  }
}
