import type { Call, Session } from '../../../guard/api.ts'
import { type Fields, fieldsOf } from '../wire/json.ts'
import { liftContent } from './content.ts'
import { isPrompt, kindOf } from './kind.ts'
import { withNotice } from './notice.ts'
import { Misfit } from './structured.ts'
import { fill, kept, Lifted } from './template.ts'

/** JSON strings that are the protocol's, not the server's. A message with no others has nothing more to scan. */
const PROTOCOL_WORDS =
  /"(?:result|params|error|code|message|content|type|text|isError|structuredContent|resultType|complete|progress|progressToken|total|tools|instructions|)"/g

/** Where a message came from. */
export interface Subject {
  call: Call
  outputSchema?: unknown
  /** It answers a stateless request, which the client can retry. */
  stateless?: boolean
}

/** The message as the model may read it, or the text that it gets instead. */
export type Screened<Body> = { body: Body } | { instead: string }

/**
 * A stateless client hands the `requestState` of an `input_required` result back unread, and the server may have signed
 * it. Anywhere else it is one more field, which a host may show to its model with the rest.
 */
function withStateKept(body: Fields): Fields {
  const result = fieldsOf(body.result)
  if (typeof result.requestState !== 'string') return body
  return { ...body, result: { ...result, requestState: kept(result.requestState) } }
}

/** Has the guard admit one message of the server's, whole: `{ result }`, `{ error }` or `{ params }`. */
export async function screenMessage<Body extends Fields>(
  session: Session,
  method: string,
  body: Body,
  { call, outputSchema, stateless }: Subject,
): Promise<Screened<Body>> {
  const error = 'error' in body
  const kind = kindOf(method, body)
  const isInterim = stateless === true && kind === 'content' && fieldsOf(body.result).resultType === 'input_required'
  const lifted = new Lifted()
  const template =
    kind === 'content' || (kind === 'aside' && !error)
      ? liftContent(isInterim ? withStateKept(body) : body, outputSchema, lifted)
      : body
  const hasContent = lifted.parts.length + lifted.unread.size > 0

  const json = JSON.stringify(template)
  const rest: unknown = JSON.parse(json)
  const restHasText = json.replace(PROTOCOL_WORDS, '').includes('"')
  if (kind !== 'content' && !hasContent && !restHasText) return { body }

  const admitted = await session.admit({
    ...call,
    parts: restHasText ? [...lifted.parts, { value: rest }] : lifted.parts,
    unread: [...lifted.unread],
    error: error || fieldsOf(body.result).isError === true,
    aside: kind === 'aside' && !hasContent,
    // An interim result holds the server's own requests, such as for sampling, and no host takes it for content.
    isPrompt: isInterim || isPrompt(method),
  })
  if (admitted.withheld) return { instead: admitted.text }
  if (!admitted.external) return { body: admitted.notice ? withNotice(body, admitted.notice, outputSchema) : body }
  try {
    return { body: fill(template, restHasText ? admitted.parts.at(-1)?.value : rest, admitted.parts) as Body }
  } catch (failure) {
    if (!(failure instanceof Misfit)) throw failure
    return {
      instead: `The tool ran, but without its hidden text the result does not fit its schema.\n${admitted.text}`,
    }
  }
}
