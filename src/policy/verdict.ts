export type Outcome = 'allow' | 'confine' | 'ask' | 'deny'

export const STRICTNESS: Readonly<Record<Outcome, number>> = { allow: 0, confine: 1, ask: 2, deny: 3 }

export type Taint = 'clean' | 'tainted' | 'quarantined'

/** `once`: these exact arguments, one time. `task`: this tool and these destinations, until the next request. */
export type Answer = 'once' | 'task' | 'no'

export interface Reason {
  code: string
  /** Plain words for a person. Outside text in it is short and printable. */
  message: string
}

/** What one rule says about a call. */
export interface Ruling extends Reason {
  outcome: Outcome
  /** Only an approval of these exact arguments lifts it: no `task` answer, and no standing grant. */
  onceOnly?: boolean
  /** Allowing it uses up one of the request's fetches. */
  spendsFetch?: boolean
}

/** What a `task` answer or a standing grant covers. */
export interface Scope {
  tool: string
  server?: string | undefined
  destinations: string[]
  /** Where a command runs: `rm -r *` is another deed in another folder. */
  folder?: string | undefined
  /** Where the command's symlinks led when it was asked about. A grant that a person writes out has none. */
  links?: string | undefined
}
