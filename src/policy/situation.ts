import type { CallEffects } from '../effects/call.ts'
import type { PolicyConfig } from './config.ts'
import type { SessionState } from './state.ts'

/** Everything that a decision depends on. The policy has no other input, not even a clock. */
export interface Situation {
  call: CallEffects
  state: SessionState
  config: PolicyConfig
  now: number
  /** The caller can run a command confined. */
  sandbox: boolean
  /** The guard's home, which no tool may even read. */
  guardHome: string
  /** The files that this call would bring into being. */
  creates: readonly string[]
  /** When a file last changed, for those that decide what an install downloads. */
  changedAt: ReadonlyMap<string, number>
}
