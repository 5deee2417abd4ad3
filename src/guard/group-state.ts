import type { SessionEvent } from '../policy/events.ts'
import { emptyMemory } from '../policy/memory.ts'
import { apply as applyToSession, emptyState, type SessionState } from '../policy/state.ts'
import { prepareRequest } from '../policy/words.ts'
import type { SpentProof } from '../tokens/proof.ts'
import type { Fold } from './journal.ts'

/** A taint group's state: the policy's, and what ties the group to tokens. */
export interface GroupState extends SessionState {
  /** A holder's key that names the family with which the group shares its taint. */
  family?: string | undefined
  /** The sessions that have presented a token, and their sub-agents. They make no call without one. */
  bound?: Set<string>
  /** When each recently used proof ends, by its id. A proof names its session, so no other group can be shown it. */
  proofs?: Map<string, number>
  /** The latest end of a proof that is no longer among them. */
  proofsForgotten?: number | undefined
}

/** A stored format, like `SessionEvent`. */
export type GroupEvent =
  | SessionEvent
  | { type: 'bound'; sessions: string[]; family?: string | undefined }
  | { type: 'released'; session: string }
  | ({ type: 'proved' } & SpentProof)

/** A proof is remembered past its end, in case another server's clock is behind. */
const PROOF_MARGIN_MS = 120_000
/** And this many whatever their age, so that a clock that jumps ahead and back does not make the group forget them. */
const KEPT_PROOFS = 1000

function spend(state: GroupState, { id, endsAt }: SpentProof, at: number): void {
  state.proofs ??= new Map()
  for (const [oldest, end] of state.proofs) {
    if (state.proofs.size < KEPT_PROOFS || Math.abs(end - at) < PROOF_MARGIN_MS) break
    if (end > at) continue // It is from a time that the clock has yet to reach again.
    state.proofs.delete(oldest)
    state.proofsForgotten = Math.max(end, state.proofsForgotten ?? 0)
  }
  state.proofs.set(id, endsAt)
}

/** A proof as old as one that is forgotten is in time only if the clock was set back, and cannot be told from a replay. */
export const maySpend = ({ proofs, proofsForgotten = 0 }: GroupState, { id, endsAt }: SpentProof): boolean =>
  !proofs?.has(id) && endsAt > proofsForgotten

function apply(state: GroupState, event: GroupEvent, at: number): void {
  if (event.type === 'bound') {
    state.family ??= event.family
    state.bound ??= new Set()
    for (const session of event.sessions) state.bound.add(session)
  } else if (event.type === 'released') {
    state.bound?.delete(event.session)
    state.proofsForgotten = undefined
  } else if (event.type === 'proved') {
    spend(state, event, at)
  } else {
    applyToSession(state, event, at)
  }
}

export const GROUP: Fold<GroupState, GroupEvent> = {
  initial: emptyState,
  apply,
  restore: (saved) => ({
    ...emptyState(),
    ...saved,
    memory: { ...emptyMemory(), ...saved.memory },
    requests: saved.requests.map(({ text }) => prepareRequest(text)),
  }),
}

/** What a pruned session keeps: all but the user's words and the list of its calls, neither of which ever tightens. */
export const withoutHistory = (state: GroupState): GroupState => ({ ...state, requests: [], calls: new Map() })
