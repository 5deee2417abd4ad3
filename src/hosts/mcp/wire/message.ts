import { type Fields, fieldsOf, isFields } from './json.ts'

export type Id = string | number

export interface Notification {
  method: string
  params?: Fields | undefined
}

export interface Request extends Notification {
  id: Id
}

export type Reply = { result: unknown } | { error: Fields }

export type Response = Reply & { id: Id | null }

export type Message = Request | Notification | Response

export const PARSE_ERROR = -32700
export const INVALID_REQUEST = -32600
export const METHOD_NOT_FOUND = -32601
export const INVALID_PARAMS = -32602
export const INTERNAL_ERROR = -32603

export const failure = (code: number, message: string): Reply => ({ error: { code, message } })

export const isId = (value: unknown): value is Id => typeof value === 'string' || typeof value === 'number'

export const isRequest = (message: Message): message is Request => 'method' in message && 'id' in message

/**
 * Rebuilds a message from its JSON-RPC members alone, so that the far side cannot take it for another kind
 * than we did, by a second member such as `Method`, or by a `result` beside a `method`.
 */
export function toMessage(value: unknown): Message | undefined {
  const { id, method, params, result, error } = fieldsOf(value)
  if (typeof method === 'string') {
    if (params != null && !isFields(params)) return undefined
    const notification = { method, ...(isFields(params) && { params }) }
    if (id === undefined) return notification
    return isId(id) ? { id, ...notification } : undefined
  }
  if (isFields(error)) return { id: isId(id) ? id : null, error }
  return isId(id) && result !== undefined ? { id, result } : undefined
}

export const withVersion = (message: Message | Message[]): unknown =>
  Array.isArray(message) ? message.map(withVersion) : { jsonrpc: '2.0', ...message }
