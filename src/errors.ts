/** Stable codes, each with the command's exit status: 3 when the input was refused, 4 for any other error. */
const EXIT_STATUS = {
  ERR_INPUT_TOO_LARGE: 3,
  ERR_INPUT_TYPE: 3,
  ERR_INPUT_MALFORMED: 3,
  ERR_FETCH_REFUSED: 3,
  ERR_FETCH_FAILED: 4,
  ERR_USAGE: 4,
  ERR_CONFIG: 4,
  ERR_NOT_FOUND: 4,
  ERR_HOME: 4,
  ERR_STORE: 4,
  ERR_BUSY: 4,
  ERR_UNAUTHORIZED: 4,
  ERR_GUARD_UNREACHABLE: 4,
  ERR_UPSTREAM: 4,
  ERR_DETECTOR: 4,
  ERR_TOKEN_MALFORMED: 4,
  ERR_TOKEN_INVALID: 4,
  ERR_TOKEN_WIDENS: 4,
  ERR_RECEIPT_CHAIN_BROKEN: 4,
  ERR_SANDBOX_UNAVAILABLE: 4,
  ERR_SANDBOX_MODULE: 3,
  ERR_SANDBOX_LIMIT: 4,
  ERR_SANDBOX_TRAP: 4,
  ERR_SETUP: 4,
  ERR_INTERNAL: 4,
} as const

export type ErrorCode = keyof typeof EXIT_STATUS

/**
 * A failure with a cause that a person can act on. A refusal by the policy is a value, never one of these.
 *
 * Models read `message`, so it holds no untrusted text and no way to lift a refusal. `hint` is for people only.
 */
export class GloveboxError extends Error {
  override readonly name = 'GloveboxError'
  readonly code: ErrorCode
  readonly hint: string | undefined

  constructor(code: ErrorCode, message: string, options: ErrorOptions & { hint?: string } = {}) {
    super(message, options)
    this.code = code
    this.hint = options.hint
  }
}

export const exitStatusOf = (error: unknown): number => (error instanceof GloveboxError ? EXIT_STATUS[error.code] : 4)

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error))
