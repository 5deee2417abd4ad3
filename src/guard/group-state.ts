import type { SessionEvent } from '../policy/events.ts'
import { apply, emptyState, type SessionState } from '../policy/state.ts'

/** A taint group's state: the policy's, and what ties the group to tokens. */
export interface GroupState extends SessionState {
  /** A holder's key that names the family with which the group shares its taint. */
  family?: string | undefined
  /** The sessions that have presented a token, and their sub-agents. They make no call without one. */
  bound?: Set<string>
}

/** A stored format, like `SessionEvent`. */
export type GroupEvent =
  | SessionEvent
  | { type: 'bound'; sessions: string[]; family?: string | undefined }
  | { type: 'released'; session: string }

export const emptyGroup: () => GroupState = emptyState

export function applyToGroup(state: GroupState, event: GroupEvent, at: number): void {
  if (event.type === 'bound') {
    state.family ??= event.family
    state.bound ??= new Set()
    for (const session of event.sessions) state.bound.add(session)
  } else if (event.type === 'released') {
    state.bound?.delete(event.session)
  } else {
    apply(state, event, at)
  }
}
