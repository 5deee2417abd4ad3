import { type ErrorCode, GloveboxError, messageOf } from '../errors.ts'

// The agent socket carries one JSON object a line, in both directions. Replies come in any order.

export interface Request {
  /** Any whole number, repeated in the reply. It comes first, so that a line too long to read can be answered. */
  id: number
  method: string
  params?: unknown
  /** The client's version. An older server that started on demand leaves, to make way for a new one. */
  version?: string
}

export interface WireError {
  code: ErrorCode
  message: string
  hint?: string | undefined
}

export type Reply = { id: number | null; result: unknown } | { id: number | null; error: WireError }

/** The server is leaving and has done nothing about the request: connect again, and repeat it. */
export const isLeaving = (reply: Reply): boolean => 'error' in reply && reply.error.code === 'ERR_GUARD_UNREACHABLE'

/** Room for the largest document, 64 MiB, in base64. */
export const MAX_REQUEST_BYTES = 96 * 1024 * 1024

export const toWire = (error: unknown): WireError =>
  error instanceof GloveboxError
    ? { code: error.code, message: error.message, hint: error.hint }
    : // An unforeseen message may quote outside text, and models read `message`.
      { code: 'ERR_INTERNAL', message: 'The guard failed.', hint: messageOf(error) }

export const fromWire = ({ code, message, hint }: WireError): GloveboxError =>
  new GloveboxError(code, message, hint === undefined ? {} : { hint })
