import type { Trust } from '../scan/report.ts'
import type { Answer, Outcome, Scope } from './verdict.ts'

// These types are a stored format: a session's stream holds them as JSON. Add to them; never change a meaning.

/** An external source that a session has read. */
export interface Source {
  /** The call that read it. */
  id: string
  tool: string
  /** Such as "mail from outside.test". */
  description: string
  trust: Trust
  withheld: boolean
  /** Digests of the quarantined items in it, so that a person can call them a false alarm. */
  flagged?: string[]
}

/** What the policy may use of one result. Never its prose. */
export interface Facts {
  /** It was not from the public web, or held a secret. */
  private?: boolean
  sensitive?: boolean
  /** `made`: this call created it. `alone`: nobody else sees it. */
  items?: { key: string; name: string; people?: string[]; made?: boolean; alone?: boolean }[]
  shared?: string[]
  contacts?: { name: string; address: string }[]
  directory?: string[]
  fetched?: string[]
  /** Search hits, and same-origin links that our own fetch parsed. */
  links?: string[]
  memberLinks?: string[]
  /** Whole short values, for `trust.privateTitles`. */
  values?: string[]
  /** Identifiers that a server gave out, each behind that server's name. */
  handles?: string[]
  /** Files that were there before the session touched them. */
  found?: string[]
}

/** What an approval is bound to. */
export interface Asked {
  /** Of the tool, its exact arguments and the working folder. */
  digest: string
  /** Present if `task` is on offer. */
  scope?: Scope | undefined
  /** The rule asks once a task, so any yes counts as `task`. */
  perTask?: boolean | undefined
}

/** A question that waits for a person. Tries with the same `key` share one. */
export interface Parked extends Asked {
  id: string
  key: string
  expiresAt: number
}

export interface Decided {
  type: 'decided'
  id: string
  tool: string
  outcome: Outcome
  /** What the call wanted, in words. */
  intent: string
  digest: string
  /** Present if the host asks the person itself. */
  asked?: Asked | undefined
  parked?: Parked | undefined
  usedApproval?: boolean | undefined
  spentFetches?: number | undefined
  fetching?: string[] | undefined
  /** Files that it changes, and those among them that it brings into being. */
  changes?: string[] | undefined
  creates?: string[] | undefined
  /** It may change something, so a command that failed before it is worth running again. */
  mutates?: boolean | undefined
}

export type SessionEvent =
  | { type: 'began'; host?: string | undefined; workspace?: string | undefined }
  /** From here on, this session's story is told in its group's stream. */
  | { type: 'joined'; group: string }
  | { type: 'heard'; text: string }
  | Decided
  /** A gateway took over a call that a hook had decided. */
  | { type: 'relayed'; id: string }
  | { type: 'answered'; answer: Answer; request?: string; call?: string }
  | { type: 'admitted'; id: string; error?: boolean; relayed?: boolean; source?: Source; facts?: Facts }
  | { type: 'cleared'; reason?: string | undefined }
  | { type: 'pardoned'; reason?: string | undefined }
