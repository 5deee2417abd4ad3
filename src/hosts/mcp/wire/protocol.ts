import { type Fields, fieldsOf, isFields } from './json.ts'
import { failure, INVALID_PARAMS, type Notification, type Reply, type Request } from './message.ts'

// Two generations of MCP are in use. Up to 2025-11-25 a connection opens with `initialize`. From 2026-07-28 it is
// stateless: every request carries its version and the client's capabilities in `_meta`.

/** Newest first. */
export const SESSION_VERSIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05']
export const STATELESS_VERSIONS = ['2026-07-28']

const PREFIX = 'io.modelcontextprotocol/'
export const VERSION_KEY = `${PREFIX}protocolVersion`
export const CAPABILITIES_KEY = `${PREFIX}clientCapabilities`
export const CLIENT_INFO_KEY = `${PREFIX}clientInfo`
export const LOG_LEVEL_KEY = `${PREFIX}logLevel`
export const SERVER_INFO_KEY = `${PREFIX}serverInfo`
export const SUBSCRIPTION_KEY = `${PREFIX}subscriptionId`

/** The code that the specification gives for a request that the user rejected. */
export const REFUSED = -1
export const HEADER_MISMATCH = -32020
export const MISSING_CAPABILITY = -32021
export const UNSUPPORTED_VERSION = -32022

export const INITIALIZED = 'notifications/initialized'
export const CANCELLED = 'notifications/cancelled'
export const PROGRESS = 'notifications/progress'
export const TOOLS_CHANGED = 'notifications/tools/list_changed'
export const LISTEN = 'subscriptions/listen'

/** A request that is meant to stay open, and to be answered by notifications. */
export const isSubscription = (method: string): boolean => method === LISTEN || method === 'events/stream'

const ROUTINE = [
  /^(initialize|server\/discover|ping|logging\/setLevel|completion\/complete|tasks\/(get|cancel|update))$/,
  /^(tools|prompts|resources|resources\/templates|roots|tasks|events|skills)\/list$/,
  /^(resources|events)\/unsubscribe$/,
]

/** A request by which a host runs the connection. No model chooses its parameters. */
export const isRoutine = (method: string): boolean => ROUTINE.some((pattern) => pattern.test(method))

/** Room for the largest document that the guard reads, in base64. */
export const MAX_MESSAGE_BYTES = 96 * 1024 * 1024

export const metaOf = (message: Notification): Fields => fieldsOf(message.params?._meta)

export const isStateless = (message: Notification): boolean => typeof metaOf(message)[VERSION_KEY] === 'string'

/** The error that a server owes a stateless request which declares no capabilities. */
export const lackOfCapabilities = (request: Request): Reply | undefined =>
  isStateless(request) && !isFields(metaOf(request)[CAPABILITIES_KEY])
    ? failure(INVALID_PARAMS, `_meta lacks ${CAPABILITIES_KEY}.`)
    : undefined

export const resultOf = (reply: Reply): Fields => fieldsOf('result' in reply && reply.result)

/** A result of our own making, in the generation that the request speaks. */
export const ownResult = (request: Request, result: Fields): Reply => ({
  result: isStateless(request) ? { resultType: 'complete', ...result } : result,
})
