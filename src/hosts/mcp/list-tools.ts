import { GloveboxError } from '../../errors.ts'
import { packageVersion } from '../../install.ts'
import { excerpt } from '../../printable.ts'
import { type Fields, fieldsOf } from './wire/json.ts'
import { failure, METHOD_NOT_FOUND } from './wire/message.ts'
import { type Connect, Peer } from './wire/peer.ts'
import { CAPABILITIES_KEY, CLIENT_INFO_KEY, resultOf, VERSION_KEY } from './wire/protocol.ts'

/** Long enough for `npx` to download a server first. */
const WAIT_SECONDS = 60

/** Opens the connection in the older generation, else in the stateless one, and gives what each request must carry. */
async function introduce(peer: Peer, signal: AbortSignal): Promise<Fields> {
  const clientInfo = { name: 'glovebox', version: packageVersion() }
  const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo }
  if ('error' in (await peer.request({ method: 'initialize', params }, { signal }))) {
    return { _meta: { [VERSION_KEY]: '2026-07-28', [CAPABILITIES_KEY]: {}, [CLIENT_INFO_KEY]: clientInfo } }
  }
  peer.notify({ method: 'notifications/initialized' })
  return {}
}

/** Asks a server for all of its tools, and calls none. */
export async function listTools(connect: Connect): Promise<unknown[]> {
  const peer = new Peer(connect, {
    request: async ({ method }) => (method === 'ping' ? { result: {} } : failure(METHOD_NOT_FOUND, 'Not offered.')),
    notification: () => {},
  })
  const signal = AbortSignal.timeout(WAIT_SECONDS * 1000)
  try {
    const envelope = await introduce(peer, signal)
    const pages: unknown[] = []
    const seen = new Set<unknown>()
    for (let cursor: unknown; !seen.has(cursor); ) {
      seen.add(cursor)
      const reply = await peer.request({ method: 'tools/list', params: { cursor, ...envelope } }, { signal })
      if ('error' in reply) {
        const why = excerpt(String(fieldsOf(reply.error).message), 200)
        throw new GloveboxError('ERR_UPSTREAM', `The MCP server did not list its tools: ${why}`)
      }
      pages.push(resultOf(reply).tools)
      cursor = resultOf(reply).nextCursor ?? undefined
    }
    return pages.flat()
  } catch (error) {
    if (!signal.aborted) throw error
    throw new GloveboxError('ERR_UPSTREAM', `The MCP server did not list its tools within ${WAIT_SECONDS} seconds.`)
  } finally {
    peer.close()
  }
}
