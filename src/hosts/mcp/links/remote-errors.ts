import { GloveboxError, messageOf } from '../../../errors.ts'

const BRIDGE = 'guard the command `npx mcp-remote URL` instead.'
const CHECK_URL = 'Check that --url names a Streamable HTTP endpoint, which usually ends in /mcp.'
const GIVE_CREDENTIALS = "Give its credentials with --header 'Authorization: Bearer …'."

// `setup mcp` tells by these two hints that a client can use the server and a gateway cannot.
export const SIGN_IN = `${GIVE_CREDENTIALS} If it signs in with OAuth, ${BRIDGE}`
export const OLD_TRANSPORT = `It speaks only the HTTP+SSE transport of 2024, so ${BRIDGE}`

const HINTS = new Map([
  [401, SIGN_IN],
  [403, GIVE_CREDENTIALS],
])

export const wantsCredentials = (status: number): boolean => HINTS.has(status)

const hintFor = (status: number): string =>
  HINTS.get(status) ?? (status === 429 || status >= 500 ? 'Try again later.' : CHECK_URL)

export const statusError = (status: number, hint = hintFor(status)): GloveboxError =>
  new GloveboxError('ERR_UPSTREAM', `The MCP server answered HTTP ${status}, with no JSON-RPC reply.`, { hint })

/** A parser's message quotes the input, and a TLS message the certificate. Models read these errors, so not those. */
export function explained(cause: unknown, url: URL): GloveboxError {
  if (cause instanceof GloveboxError) return cause
  const { code = 'no connection' } = cause as NodeJS.ErrnoException
  const message =
    cause instanceof SyntaxError
      ? 'The MCP server sent a message that is not valid JSON.'
      : `Cannot reach the MCP server at ${url.host}: ${code}.`
  return new GloveboxError('ERR_UPSTREAM', message, { cause, hint: `${CHECK_URL} (${messageOf(cause)})` })
}
