import type { Hidden } from '../reading.ts'
import type { PageText } from './page.ts'

/** What the worker tells of one PDF. Pages come as they are read, so that a deadline loses only the rest. */
export type Message =
  | ({ kind: 'page' } & PageText)
  | { kind: 'extras'; hidden: Hidden[] }
  | { kind: 'attachment'; name: string; content: Uint8Array }
  | { kind: 'end'; problem?: 'encrypted' | 'malformed' | 'damaged' }
