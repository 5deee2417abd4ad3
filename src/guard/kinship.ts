// How taint passes between a group and its family of token holders. A group gives the family only what it has read
// itself, and never stores what it gets back. So one clearing frees every session that was tainted only by kinship.
import type { Facts, Source } from '../policy/events.ts'
import type { Core } from './core.ts'
import { exceeds, type Mark, worstOf } from './families.ts'
import type { GroupEvent, GroupState } from './group-state.ts'

type Kin = Pick<Core, 'families'>

/** What a caller brings to a group by presenting a token. */
export interface Tie {
  /** The session that must go on presenting one, if it is in this group. */
  session?: string | undefined
  /** The holders in the chain. None, unless the last of them has proved that it holds its key. */
  holders: readonly string[]
}

export function markOfGroup({ taint, taintedAt = 0, memory, sources, worst }: GroupState): Mark {
  const description = (worst ?? sources[0])?.description
  const cause = description === undefined ? undefined : { description, at: taintedAt }
  return { taint, private: memory.private, sensitive: memory.sensitive, cause }
}

export function markOfResult(source: Source | undefined, facts: Facts, at: number): Mark {
  const quarantines = source?.trust === 'quarantine' && !source.withheld
  return {
    taint: quarantines ? 'quarantined' : source ? 'tainted' : 'clean',
    private: facts.private === true,
    sensitive: facts.sensitive === true,
    cause: source && { description: source.description, at },
  }
}

/** The state as if the group had itself read what the mark stands for. */
function marked(state: GroupState, mark: Mark): GroupState {
  const own = markOfGroup(state)
  if (!exceeds(mark, own)) return state
  const { taint, cause, ...secrets } = worstOf(own, mark)
  const memory = { ...state.memory, ...secrets }
  if (taint === state.taint || !cause) return { ...state, taint, memory }
  const isHostile = taint === 'quarantined'
  const source: GroupState['sources'][number] = {
    id: 'token',
    tool: 'token',
    withheld: false,
    turn: state.turn,
    at: cause.at,
    description: `${cause.description} (through its token's chain)`,
    trust: isHostile ? 'quarantine' : 'clean',
  }
  return {
    ...state,
    taint,
    memory,
    taintedAt: Math.min(state.taintedAt ?? cause.at, cause.at),
    sources: [...state.sources, source],
    worst: isHostile ? source : state.worst,
    counts: { sources: state.counts.sources + 1, suspect: state.counts.suspect + Number(isHostile) },
  }
}

/** A group's state with the taint of its family, and of these holders. It changes nothing. */
export async function withKin({ families }: Kin, state: GroupState, holders: readonly string[] = []) {
  const kin = state.family === undefined ? holders : [state.family, ...holders]
  return kin.length === 0 ? state : marked(state, await families.markOfAll(kin))
}

/**
 * Ties a group to a token's holders, and passes what it has read, and what it is `reading`, on to its family.
 * Gives the events that record the tie.
 */
export async function share(
  { families }: Kin,
  state: GroupState,
  { session, holders }: Tie,
  reading?: Mark,
): Promise<GroupEvent[]> {
  const family = state.family ?? holders[0]
  const sessions = session === undefined || state.bound?.has(session) ? [] : [session]
  const isNews = family !== state.family || sessions.length > 0
  const events: GroupEvent[] = isNews ? [{ type: 'bound', sessions, family }] : []
  if (family === undefined) return events
  await families.unite([family, ...holders])
  const own = markOfGroup(state)
  await families.raise(family, reading ? worstOf(own, reading) : own)
  return events
}
