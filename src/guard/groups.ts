import { GloveboxError } from '../errors.ts'
import type { SessionEvent } from '../policy/events.ts'
import type { SessionStatus } from './api.ts'
import type { Core, Seat } from './core.ts'
import type { GroupEvent, GroupState } from './group-state.ts'
import type { Step } from './journal.ts'
import { markOfGroup, share } from './kinship.ts'

export const SESSIONS = 'session/'

const MOST_HOPS = 64

export interface Group {
  id: string
  state: GroupState
}

export const statusOf = (id: string, { taint, counts }: GroupState): SessionStatus => ({ id, taint, ...counts })

type GroupStep<Value> = (group: Group, now: number) => Step<GroupEvent, Value> | Promise<Step<GroupEvent, Value>>

/** Runs a step on the taint group that a session belongs to. A group is the stream of its first session. */
export async function updateGroup<Value>(core: Core, session: string, step: GroupStep<Value>): Promise<Value> {
  for (let id = session, hops = 0; hops < MOST_HOPS; hops++) {
    const reached = await core.sessions.update<{ next: string } | { value: Value }>(
      SESSIONS + id,
      async (state, now) => {
        if (state.group !== undefined) return { value: { next: state.group } }
        const taken = await step({ id, state }, now)
        return { value: { value: taken.value }, events: taken.events, receipts: taken.receipts }
      },
    )
    if ('value' in reached) return reached.value
    id = reached.next
  }
  throw new GloveboxError('ERR_USAGE', "These sessions are each other's parents.")
}

export async function readGroup(core: Core, session: string): Promise<Group> {
  for (let id = session, hops = 0; hops < MOST_HOPS; hops++) {
    const state = await core.sessions.read(SESSIONS + id)
    if (state.group === undefined) return { id, state }
    id = state.group
  }
  throw new GloveboxError('ERR_USAGE', "These sessions are each other's parents.")
}

/** The same, for an agent's call: the first also records the host and the workspace. */
export const updateSeat = <Value>(core: Core, { id, options }: Seat, step: GroupStep<Value>): Promise<Value> =>
  updateGroup(core, id, async (group, now) => {
    const taken = await step(group, now)
    const { began, host, workspace } = group.state
    const isNews = !began || (!host && options.host) || (!workspace && options.workspace)
    if (!isNews || !taken.events?.length) return taken
    return { ...taken, events: [{ type: 'began', host: options.host, workspace: options.workspace }, ...taken.events] }
  })

/** The event by which one group's taint enters another. A clean group may still have read a secret. */
export function inheritance({ id, state }: Group, description: string): SessionEvent {
  const { private: isPrivate, sensitive } = state.memory
  const trust = state.taint === 'quarantined' ? 'quarantine' : state.worst ? 'suspect' : 'clean'
  return {
    type: 'admitted',
    id,
    ...(state.taint !== 'clean' && { source: { id, tool: 'session', description, trust, withheld: false } }),
    facts: { private: isPrivate, sensitive },
  }
}

/** Whether the session may make no call without a token: it has presented one, or its parent has. */
export const isBound = ({ bound }: GroupState, { id, options: { parent } }: Seat): boolean =>
  bound !== undefined && (bound.has(id) || (parent !== undefined && bound.has(parent)))

/** Brings what a group has read, and its ties to tokens, into the group that it is about to join. */
async function handOver(core: Core, group: Group, target: string, alsoBound: string[]): Promise<void> {
  const { taint, memory, family, bound = [], proofs = [] } = group.state
  const sessions = [...bound, ...alsoBound]
  const holders = family === undefined ? [] : [family]
  if (taint === 'clean' && !memory.private && sessions.length + holders.length === 0) return
  await updateGroup(core, target, async ({ state }) => {
    const events = await share(core, state, { holders }, markOfGroup(group.state))
    if (sessions.length > 0) events.push({ type: 'bound', sessions })
    for (const [id, endsAt] of proofs) events.push({ type: 'proved', id, endsAt })
    events.push(inheritance(group, 'what a sub-agent had read'))
    return { value: undefined, events }
  })
}

/** Puts a session in its parent's group, for good. What it has already read goes with it, and goes first. */
export async function join(core: Core, session: string, parent: string): Promise<void> {
  const { id: target, state } = await readGroup(core, parent)
  await updateGroup(core, session, async (group) => {
    if (group.id === target) return { value: undefined }
    await handOver(core, group, target, state.bound?.has(parent) ? [session] : [])
    return { value: undefined, events: [{ type: 'joined', group: target }] }
  })
}
