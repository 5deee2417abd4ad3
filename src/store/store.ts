/** One row of an append-only stream. `seq` counts from 1, with no gaps but those that `trim` makes. */
export interface Entry {
  stream: string
  seq: number
  /** Milliseconds since the epoch. */
  at: number
  body: string
}

/** What happened, for the signed record. */
export interface ReceiptDraft {
  action: 'decision' | 'result' | 'approval' | 'clearing' | 'revocation' | 'policy'
  session?: string
  /** Recorded as they are: ids, tool names, outcomes, reason codes. Never content. */
  facts: Record<string, string | number | boolean | readonly string[]>
  /** Arguments, a result or a config. Only a salted digest of it is recorded. */
  content?: string
}

/**
 * Everything durable, as append-only streams and expiring records. A promise that resolves means "on disk".
 *
 * INVARIANT: a `seq` is taken once, whichever process asks. Whoever decided on a stale view of a stream
 * therefore loses the append and decides again, which is all the locking that the guard needs.
 */
export interface Store {
  /** Entries after `seq`, in order. */
  read(stream: string, after: number): Promise<Entry[]>
  /** Appends an entry with its receipts, both or neither. False if that `seq` is taken. */
  append(entry: Entry, receipts?: readonly ReceiptDraft[]): Promise<boolean>
  /** Drops the entries before `seq`, but for the first, which becomes an empty list. Their `seq`s stay taken. */
  trim(stream: string, seq: number): Promise<void>
  /** The last `seq` and time of each stream whose name starts with `prefix`, newest first. */
  streams(prefix: string, limit?: number): Promise<Omit<Entry, 'body'>[]>

  /** Keeps a record until `expiresAt`. False, and no change, if a live record has that key. */
  put(key: string, value: string, expiresAt: number): Promise<boolean>
  get(key: string): Promise<string | undefined>
  /** The keys of live records that start with `prefix`. */
  keys(prefix: string): Promise<string[]>
  remove(key: string): Promise<void>

  close(): Promise<void>
}
