import type { SessionEvent } from '../policy/events.ts'
import { apply, emptyState, type SessionState } from '../policy/state.ts'
import type { SpentProof } from '../tokens/proof.ts'

/** A taint group's state: the policy's, and what ties the group to tokens. */
export interface GroupState extends SessionState {
  /** A holder's key that names the family with which the group shares its taint. */
  family?: string | undefined
  /** The sessions that have presented a token, and their sub-agents. They make no call without one. */
  bound?: Set<string>
  /** When each recently used proof ends, by its id. A proof names its session, so no other group can be shown it. */
  proofs?: Map<string, number>
}

/** A stored format, like `SessionEvent`. */
export type GroupEvent =
  | SessionEvent
  | { type: 'bound'; sessions: string[]; family?: string | undefined }
  | { type: 'released'; session: string }
  | ({ type: 'proved' } & SpentProof)

export const emptyGroup: () => GroupState = emptyState

/** A proof is remembered past its end, in case another server's clock is behind or this one is set back. */
const PROOF_MARGIN_MS = 120_000

function spend(proofs: Map<string, number>, { id, endsAt }: SpentProof, at: number): void {
  for (const [oldest, end] of proofs) {
    if (end + PROOF_MARGIN_MS > at) break
    proofs.delete(oldest)
  }
  proofs.set(id, endsAt)
}

export function applyToGroup(state: GroupState, event: GroupEvent, at: number): void {
  if (event.type === 'bound') {
    state.family ??= event.family
    state.bound ??= new Set()
    for (const session of event.sessions) state.bound.add(session)
  } else if (event.type === 'released') {
    state.bound?.delete(event.session)
  } else if (event.type === 'proved') {
    state.proofs ??= new Map()
    spend(state.proofs, event, at)
  } else {
    apply(state, event, at)
  }
}
