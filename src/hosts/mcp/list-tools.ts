import { GloveboxError } from '../../errors.ts'
import { packageVersion } from '../../install.ts'
import { excerpt } from '../../printable.ts'
import type { Fields } from './wire/json.ts'
import { failure, METHOD_NOT_FOUND, type Reply } from './wire/message.ts'
import { type Connect, Peer } from './wire/peer.ts'
import {
  CAPABILITIES_KEY,
  CLIENT_INFO_KEY,
  INITIALIZED,
  resultOf,
  SESSION_VERSIONS,
  STATELESS_VERSIONS,
  VERSION_KEY,
} from './wire/protocol.ts'

/** Long enough for `npx` to download a server first. */
const WAIT_SECONDS = 60

/** Ends the requests of one listing, with the cause. */
export function listingDeadline(seconds: number): AbortSignal {
  const deadline = new AbortController()
  const late = () =>
    new GloveboxError('ERR_UPSTREAM', `The MCP server did not list its tools within ${seconds} seconds.`)
  setTimeout(() => deadline.abort(late()), seconds * 1000).unref()
  return deadline.signal
}

/** The answer for each page of a server's tools. An error, or a cursor that comes round again, is the last. */
export async function* toolPages(peer: Peer, _meta: Fields | undefined, signal: AbortSignal): AsyncGenerator<Reply> {
  const seen = new Set<unknown>()
  for (let cursor: unknown; !seen.has(cursor); ) {
    seen.add(cursor)
    const reply = await peer.request({ method: 'tools/list', params: { cursor, _meta } }, { signal })
    yield reply
    cursor = resultOf(reply).nextCursor ?? undefined
  }
}

/** Opens the connection in the older generation, else gives the `_meta` that each stateless request must carry. */
async function introduce(peer: Peer, signal: AbortSignal): Promise<Fields | undefined> {
  const clientInfo = { name: 'glovebox', version: packageVersion() }
  const params = { protocolVersion: SESSION_VERSIONS[0], capabilities: {}, clientInfo }
  if ('error' in (await peer.request({ method: 'initialize', params }, { signal }))) {
    return { [VERSION_KEY]: STATELESS_VERSIONS[0], [CAPABILITIES_KEY]: {}, [CLIENT_INFO_KEY]: clientInfo }
  }
  peer.notify({ method: INITIALIZED })
  return undefined
}

/** Asks a server for all of its tools, and calls none. */
export async function listTools(connect: Connect, seconds = WAIT_SECONDS): Promise<unknown[]> {
  const peer = new Peer(connect, {
    request: async ({ method }) => (method === 'ping' ? { result: {} } : failure(METHOD_NOT_FOUND, 'Not offered.')),
    notification: () => {},
  })
  const signal = listingDeadline(seconds)
  try {
    const pages: unknown[] = []
    for await (const reply of toolPages(peer, await introduce(peer, signal), signal)) {
      if ('result' in reply) pages.push(resultOf(reply).tools)
      // A server need not have tools.
      else if (reply.error.code !== METHOD_NOT_FOUND) {
        const why = excerpt(String(reply.error.message), 200)
        throw new GloveboxError('ERR_UPSTREAM', `The MCP server did not list its tools: ${why}`)
      }
    }
    return pages.flat()
  } finally {
    peer.close()
  }
}
