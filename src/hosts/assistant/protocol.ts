import type { Admitted, Answer, Part } from '../../guard/api.ts'
import type { Speaker } from '../../policy/owner.ts'

// OpenClaw and Hermes differ in their hooks and agree in what happens: a prompt begins a run, which makes calls,
// gets results and replies. Each plugin puts its host's events in these words, and the guard's server answers them.

export type AssistantName = 'openclaw' | 'hermes'

/** One prompt and all that follows from it. The plugin keeps this, so a restart of the guard loses nothing. */
export interface Run {
  host: AssistantName
  session: string
  parent?: string | undefined
  workspace?: string | undefined
  unattended?: boolean | undefined
}

/** Text that the host puts before the model with no tool call. */
export interface Arrival {
  /** To follow "This session read the result of". */
  source: string
  text: string
  /** The host wrote it from what the session has read already, so it counts only if it is not clean. */
  aside?: boolean | undefined
  /** If it is a chat message. The owner's own is no arrival. */
  sender?: string | undefined
}

export interface Prompt {
  speaker: Speaker
  /** The speaker's own words. Whatever else is in the prompt is an arrival. */
  words: string
  arrivals: Arrival[]
  /** The conversation has earlier turns. */
  hasPast: boolean
  /** A person has emptied it, and the host goes on under the same id. */
  isReset?: boolean | undefined
  /** The host can keep the prompt from the model. */
  canBlock: boolean
  /** The chat whose waiting arrivals this run is given. */
  chat?: string | undefined
}

export interface ToolCall {
  id: string
  /** An MCP tool is `mcp__SERVER__TOOL`. */
  tool: string
  args: Record<string, unknown>
  cwd?: string | undefined
}

export interface Attempt {
  call: ToolCall
  /** The host can put the question to the owner. Otherwise it is parked. */
  hostAsks: boolean
  /** The call's `command` runs on this machine, in a shell, as it stands. */
  confinable?: boolean | undefined
  /** For a chat message: the one chat that it goes to, as `CHANNEL:ID`. */
  addressee?: string | undefined
  /** The host shows the call's arguments in the chat, as with a question to the user. */
  speaks?: boolean | undefined
}

export interface Question {
  message: string
  coversTask: boolean
}

export interface Ruling {
  /** The call as it was decided, to report its answer and its result with. */
  call: ToolCall
  /** The arguments that the host is to replace. */
  changes?: Record<string, unknown>
  refusal?: string
  question?: Question
}

/** Each event's fields, and its answer. */
export interface Events {
  prompt: [Prompt, { session: string; unattended: boolean; context: string; blocked?: string }]
  arrival: [Arrival, null]
  /** Keeps an arrival for the next run in a chat. With `ifTainted`, only if this run's session is. */
  post: [Arrival & { chat: string; ifTainted?: boolean }, null]
  /** Drops the arrival from this source, which the host will no longer give to the model. */
  unpost: [{ chat: string; source: string }, null]
  call: [Attempt, Ruling]
  answer: [{ id: string; answer: Answer }, boolean]
  result: [{ call: ToolCall; parts: Part[]; unread: string[]; error: boolean }, Delivery]
  /** `unattributed` text is from a run that the host does not name. */
  reply: [{ texts: string[]; unattributed?: boolean }, string[]]
}

/** `texts` take the place of the result's own. A `notice` goes beside it. */
export interface Delivery extends Pick<Admitted, 'withheld' | 'notice'> {
  texts?: string[]
}

export type EventName = keyof Events

export type Send = <Name extends EventName>(name: Name, run: Run, fields: Events[Name][0]) => Promise<Events[Name][1]>

/** Of the process that the plugin runs in. */
export interface Client {
  home: string
  userHome: string
}
