import { type Fields, fieldsOf } from '../wire/json.ts'
import { isRoutine } from '../wire/protocol.ts'

/**
 * - `content` exists to bring text to a model. It taints, and its text is wrapped.
 * - An `aside` runs the connection, or talks to the person. Hosts ask for most of them on connecting, so, like a tool's
 *   description, it taints only if it does not scan clean.
 * - `data` is an event, or belongs to a method that we do not know. It taints, and keeps its shape, with no envelopes.
 */
export type Kind = 'content' | 'aside' | 'data'

const CONTENT = /^(tools\/call|resources\/read|prompts\/get|tasks\/result|sampling\/createMessage)$/

/** Since 2026-07-28 a task's outcome comes inside its state. */
const TASK_STATE = /^(tasks\/get|notifications\/tasks)$/

const ASIDES = [
  /^(subscriptions\/listen|resources\/(subscribe|directory\/read)|skills\/get|events\/stream|elicitation\/create)$/,
  /^notifications\/(progress|message|cancelled|resources\/updated|(tools|prompts|resources|events)\/list_changed)$/,
  /^notifications\/(tasks|tasks\/status|elicitation\/complete|subscriptions\/acknowledged|events\/(active|heartbeat))$/,
]

/** What a server's author writes for a model. Not `resources/list`: a stranger may have named what is in there. */
const PROMPTS = /^(prompts\/(get|list)|sampling\/createMessage|skills\/(get|list)|(resources\/templates|events)\/list)$/

export const isPrompt = (method: string): boolean => PROMPTS.test(method)

export function kindOf(method: string, body: Fields): Kind {
  const { result, error, events } = fieldsOf(body.result ?? body.params)
  // The server is the one that asks, for the outcome of a task of the client's.
  if (method === 'tasks/result' && 'params' in body) return 'aside'
  if (CONTENT.test(method) || (TASK_STATE.test(method) && (result ?? error))) return 'content'
  if (method === 'events/poll' && Array.isArray(events) && events.length === 0) return 'aside'
  return 'error' in body || isRoutine(method) || ASIDES.some((pattern) => pattern.test(method)) ? 'aside' : 'data'
}
