export interface Listener {
  /** Whether anyone is using it. */
  busy(): boolean
  /** Takes no new connections. */
  stop(): void
  /** Hangs up, once the replies that were written have left or `HANG_UP_MS` has passed. */
  close(): Promise<void>
}

export const HANG_UP_MS = 1000
