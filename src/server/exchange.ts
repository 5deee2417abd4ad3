// From a request's bytes to its reply's JSON, on whichever thread.
import * as z from 'zod/mini'
import { recordOf } from '../json.ts'
import { type Request, toWire, type WireError } from './protocol.ts'
import { parseJson, validate } from './schemas.ts'

/** A request, whole and not yet read. */
export interface Arrived {
  pieces: Uint8Array[]
  /** Over HTTP the route names the method, and the bytes are its parameters alone. */
  method?: string | undefined
}

/** `id` is absent if the request could not be read that far. `json` is the method's result. */
export type Answered<Json = string | Uint8Array<ArrayBuffer>> = { id?: number | undefined } & (
  | { json: Json }
  | { error: WireError }
)

/** What the server's own thread must know of a request, on whichever thread it was read. */
export interface Heading {
  version: string | undefined
  session: string | undefined
}

export function headingOf({ version, params }: Request): Heading {
  const { session } = recordOf(params)
  return { version, session: typeof session === 'string' ? session : undefined }
}

const envelope = z.compile(
  z.object({
    id: z.int(),
    method: z.string(),
    params: z.optional(z.unknown()),
    version: z.optional(z.string()),
  }),
)

function requestIn({ pieces, method }: Arrived): Request {
  const text = Buffer.concat(pieces.splice(0)).toString()
  return method === undefined ? validate(envelope, parseJson(text)) : { id: 0, method, params: parseJson(text || '{}') }
}

export async function exchange(
  arrived: Arrived,
  handle: (request: Request) => Promise<unknown>,
): Promise<Answered<string>> {
  let id: number | undefined
  try {
    const request = requestIn(arrived)
    id = request.id
    return { id, json: JSON.stringify(await handle(request)) ?? 'null' }
  } catch (error) {
    return { id, error: toWire(error) }
  }
}
