import type { Act } from '../effects/acts.ts'
import type { Answer, Outcome, Reason, Taint } from '../policy/verdict.ts'
import type { Report, Trust } from '../scan/report.ts'
import type { Allowances } from '../tokens/allowance.ts'
import type { Permit } from '../tokens/permit.ts'
import type { Terms } from '../tokens/terms.ts'
import type { Token } from '../tokens/token.ts'

export type { Answer, Outcome, Permit, Reason, Taint, Terms, Token }

/** Only the operator's side can answer `always`, which makes a standing grant. */
export type OperatorAnswer = Answer | 'always'

export interface SessionOptions {
  /** Brings that host's built-in tool labels: `claude-code`, `openclaw`, `hermes`. */
  host?: string | undefined
  /** The folder in which the session began. The first one given stays. */
  workspace?: string | undefined
  /** The home folder of the agent's user, if the guard runs as another user. */
  userHome?: string | undefined
  /** The session that started this one. The two then share one taint group, for good. */
  parent?: string | undefined
  /** Nobody is watching: what would ask is refused at once and parked. */
  unattended?: boolean | undefined
  /** Withhold a quarantined item instead of quarantining the session. Gateways do; unattended runs always do. */
  withhold?: boolean | undefined
  /** The caller runs a `confine` decision's command in the sandbox. Without this, such a call asks. */
  confines?: boolean | undefined
  /** Bounds every call. With its key, the session signs each call's proof. From then on, the session needs a token. */
  token?: Token | undefined
}

export interface Call {
  /** The host's id for the call. Default: a new one. An allowed call that is put again at once is the same call. */
  id?: string | undefined
  /** Other calls may bear this id, as when a model chooses it. Each is then decided on its own. */
  idMayRecur?: boolean | undefined
  tool: string
  args?: unknown
  /** The MCP server that has the tool, by the name that the user gave it. */
  server?: string | undefined
  /** The tool's MCP annotations: the server's own claims. */
  annotations?: Record<string, unknown> | undefined
  /** Where relative paths start. Default: the workspace. */
  cwd?: string | undefined
  /** The host asks the person itself and reports with `confirm`, so no request is parked. */
  hostAsks?: boolean | undefined
  /** The id under which a host's hook may already have decided this call. If it has, the call joins that session. */
  joins?: string | undefined
  /** The holder's proof for this call, if the session was given a token without its key. */
  proof?: string | undefined
}

/** What the sandbox needs in order to run a `confine` decision's command. */
export interface Confinement {
  /** The taint group, whose commands share one private network and `/tmp`. */
  group: string
  workspace: string[]
  /** Folders inside the workspace that stay read-only. */
  readOnly: string[]
  /** Downloads to make first. Their inputs must not have changed after `since`. */
  installs: Extract<Act, { kind: 'install' }>[]
  since: number
}

export interface Decision {
  /** The call's id, to pass to `admit`. */
  id: string
  /** `allow` means "no objection": the host's own rules still apply. */
  outcome: Outcome
  reasons: Reason[]
  /** The reasons as one text. It states facts and names no way to lift a refusal, so the model may read it. */
  message: string
  /** What the person may answer. Present when the call asks. */
  answers?: Answer[]
  /** The id of the parked request, if there is one. */
  request?: string
  /** Present when the outcome is `confine`. */
  confinement?: Confinement
  /** The files that the call names, as they were judged: absolute, with symlinks resolved. Not for `deny`, or a shell. */
  paths?: string[]
  /** What the session's token lets the call reach. Present if there is a token, unless the outcome is `deny`. */
  permit?: Permit
}

/** One piece of a result, such as an MCP content block or a command's stderr. */
export interface Part {
  /** Text, or any JSON. */
  value: unknown
  /** A string's media type, if the tool declared one. */
  type?: string | undefined
  /** The string is base64 for bytes of that type. */
  base64?: boolean | undefined
  /** A page's address after redirects, and its linked style sheets by URL. */
  source?: string | undefined
  styleSheets?: Record<string, string> | undefined
}

export interface CallResult extends Call {
  /** Text, or any JSON. Short for `parts: [{ value: result }]`. */
  result?: unknown
  parts?: Part[] | undefined
  error?: boolean | undefined
  /** Media types of what reaches the model without being read by the guard, such as `image/png`. */
  unread?: string[] | undefined
  /** Text that is no result, such as a list of resources or a log line. It counts only if it is not clean. */
  aside?: boolean | undefined
  /** Text that is meant for a model, such as an MCP prompt. It taints, but giving orders is not held against it. */
  isPrompt?: boolean | undefined
}

export interface AdmittedPart {
  /** The part in its own shape, with hidden text and markers taken out of each string. */
  value: unknown
  /** The part as text for the model: in its envelope if it is external, else as it came. */
  text: string
}

/** What the model may read. `result` and `text` are those of all parts together. */
export interface Admitted {
  result: unknown
  text: string
  parts: AdmittedPart[]
  trust: Trust
  /** It is external content: it was rewritten, and the session is now tainted. */
  external: boolean
  /** A label for a workspace file that is not clean. Such a file taints, but is never rewritten. */
  notice?: string
  /** Nothing of it may be delivered. `text` says so, and `result` and every part hold that same text. */
  withheld: boolean
  /** How many markers were stripped. */
  stripped: number
}

/** A tool's definition, or a server's instructions under the name `instructions`. */
export interface Definition {
  kind: 'tool' | 'instructions'
  name: string
  definition: unknown
}

export interface DefinitionReview {
  /** `changed` and `flagged` definitions are withheld until a person accepts them. */
  status: 'pinned' | 'changed' | 'flagged'
  /** The definition as the model may read it. */
  definition: unknown
}

export interface SessionStatus {
  id: string
  taint: Taint
  /** External sources read since the last clearing, and how many of them were not clean. */
  sources: number
  suspect: number
}

/** The agent's side of one conversation. `decide` and `admit` never throw: a failure refuses or withholds. */
export interface Session {
  readonly id: string
  /** Records the user's own message. Never pass text that a tool or a model wrote. */
  hear(text: string): Promise<void>
  decide(call: Call): Promise<Decision>
  /** Scans a result and records its taint, durably, before giving back what the model may read. */
  admit(result: CallResult): Promise<Admitted>
  /** A tainted answer without the images and links that would leak. */
  checkReply(answer: string): Promise<string>
  /** Waits for a person to answer a parked request. After a yes, `decide` allows the same call. */
  wait(request: string, timeoutMs: number, signal?: AbortSignal): Promise<Answer | undefined>
  /**
   * Reports what the person told the host about a call decided with `hostAsks`. True if the call may now run.
   * It cannot answer a parked request.
   */
  confirm(callId: string, answer: Answer): Promise<boolean>
  /** Scans and pins what a server says about itself. One review a definition, in order. */
  review(server: string, definitions: Definition[]): Promise<DefinitionReview[]>
  status(): Promise<SessionStatus>
}

/** An external source that a session has read. */
export interface SourceView {
  /** The call that read it. */
  id: string
  tool: string
  /** Such as "mail from outside.test". */
  description: string
  trust: Trust
  withheld: boolean
  /** How many requests the user had made by then. */
  turn: number
  at: number
}

/** What was found in a source, bounded in size and with secrets masked. It expires. */
export type Evidence = Pick<Report, 'content' | 'concealed' | 'stripped' | 'reasons'>

export interface RequestView {
  id: string
  session: string
  tool: string
  server?: string
  /** What the call wants, to follow "it wants to". */
  intent: string
  /** The session's, when it asked. */
  taint: Taint
  /** Exactly what an approval is bound to. */
  args: unknown
  reasons: Reason[]
  answers: OperatorAnswer[]
  /** What `task` or `always` would let the tool reach: addresses, origins, paths or a command. */
  covers?: string[]
  /** The user's current request, if the host reports it. */
  asked?: string
  /** The latest sources that the session had read, and any earlier one that a destination came from. */
  sources: SourceView[]
  /** Each destination, and where it first appeared. `source` is a source's id. */
  destinations: { value: string; from: 'user' | 'visible' | 'hidden' | 'unknown'; source?: string }[]
  at: number
  expiresAt: number
}

export interface SessionSummary extends SessionStatus {
  host?: string
  workspace?: string
  lastActive: number
}

export interface SessionDetail extends SessionSummary {
  read: SourceView[]
  /** The latest events, oldest first. */
  timeline: { at: number; kind: string; text: string; tool?: string; outcome?: Outcome }[]
  /** Files that the session changed while tainted. */
  changed: string[]
}

export interface GrantView {
  id: string
  tool: string
  server?: string
  destinations: string[]
  /** For a shell: the folder in which the command may run. */
  folder?: string
  /** For a command that a person was asked about: where its symlinks led then. */
  links?: string
  used: number
  /** The latest uses, each with the destinations and items that it touched. */
  uses: { at: number; on: string[] }[]
  cap: number
  at: number
}

export interface DefinitionView {
  id: string
  server: string
  kind: Definition['kind']
  name: string
  status: 'changed' | 'flagged'
  /** Absent if no version was ever accepted. */
  pinned?: unknown
  offered: unknown
  reasons: Reason[]
}

/** One link of a token's chain. */
export interface TokenView {
  /** What revokes it. */
  id: string
  /** The holder's public key. */
  holder: string
  tools: Allowances
  expiresAt: number
  /** How many times more it may be delegated. */
  depth: number
}

/** The person's side of capability tokens. Narrowing one needs no guard: see `deriveToken`. */
export interface TokenOffice {
  /** The first token of a chain, signed with this home's key. */
  issue(terms: Terms): Promise<Token>
  /** The public half of that key, for another guard's `tokens.issuers`. */
  issuer(): Promise<string>
  /** The chain's links, root first. Throws if this guard would not accept it now. */
  verify(token: Token): Promise<TokenView[]>
  /** Ends a token, or the link with this id, and all that is derived from it. */
  revoke(token: Token | string, reason?: string): Promise<void>
  /** Lets a session that has presented a token make calls without one again. Its taint stays. */
  release(session: string): Promise<void>
}

/** The person's side. No agent ever holds this. An unknown id throws ERR_NOT_FOUND. */
export interface Operator {
  pending(): Promise<RequestView[]>
  /** The same requests without their evidence, which is cheap enough to poll. */
  waiting(): Promise<Pick<RequestView, 'id' | 'at'>[]>
  /** `cap` limits the uses of an `always`. */
  answer(request: string, answer: OperatorAnswer, options?: { cap?: number }): Promise<void>
  sessions(): Promise<SessionSummary[]>
  session(id: string): Promise<SessionDetail>
  evidence(session: string, source: string): Promise<Evidence | undefined>
  /** Also withdraws the session's open questions. */
  clear(session: string, reason?: string): Promise<void>
  /** Lifts a quarantine, which leaves plain taint, and lets the items that caused it through. */
  falseAlarm(session: string, reason?: string): Promise<void>
  /** Drops the history of the sessions that were last active before this time, and counts them. Their taint stays. */
  pruneSessions(before: number): Promise<number>
  grants(): Promise<GrantView[]>
  /** Lets `tool` reach these destinations without a question, `cap` times. */
  grant(grant: Pick<GrantView, 'tool' | 'server' | 'destinations' | 'folder' | 'cap'>): Promise<GrantView>
  revokeGrant(id: string): Promise<void>
  readonly tokens: TokenOffice
  /** Definitions that are withheld until a person accepts them. */
  definitions(): Promise<DefinitionView[]>
  acceptDefinition(id: string): Promise<void>
}

/** What an agent's host needs, whether the guard is embedded or behind its server. */
export interface SessionSource {
  session(id: string, options?: SessionOptions): Session
  close(): Promise<void>
}

export interface Guard extends SessionSource {
  readonly operator: Operator
}
