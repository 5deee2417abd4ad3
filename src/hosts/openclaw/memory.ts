import { LRUCache } from 'lru-cache'
import type { Attempt, Ruling, Run } from '../assistant/protocol.ts'
import type { Surroundings } from './surroundings.ts'

/** A run, with the chat that a message goes to if it names none. */
export interface Known {
  run: Run
  channel?: string | undefined
  here?: string | undefined
  surroundings?: Surroundings
}

export interface Waiting {
  run: Run
  attempt: Attempt
  ruling: Ruling
  /** It has a question, to which no answer has come. */
  isOpen: boolean
}

export interface Author {
  run: Run
  /** The text has been through the guard already. */
  checked?: boolean
}

const table = <Value extends object>(max: number) => new LRUCache<string, Value>({ max })

/** What one hook leaves for another. Whatever has been forgotten counts as tainted. */
export const memory = {
  /** By run id, and the latest by session key. */
  runs: table<Known>(2000),
  /** The session keys that `/new` has emptied since their last run. */
  resets: new Set<string>(),
  /** A sub-agent's parent, by its session key. */
  parents: table<Run>(2000),
  /** Each sender's latest chat messages, by address. */
  inbound: table<{ typed: string[]; isGroup: boolean }>(2000),
  /** Calls that wait to run, by their own id, and for their results, by the id that those come with. */
  decided: table<Waiting>(2000),
  calls: table<Waiting>(2000),
  /** Who wrote a text that is about to be sent, by its digest. */
  authors: table<Author>(2000),
}
