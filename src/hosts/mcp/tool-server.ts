import { Client } from './client.ts'
import type { Exchange } from './exchange.ts'
import { type Fields, fieldsOf } from './wire/json.ts'
import { failure, INVALID_PARAMS, METHOD_NOT_FOUND, type Reply } from './wire/message.ts'
import type { Connect } from './wire/peer.ts'
import {
  isStateless,
  lackOfCapabilities,
  metaOf,
  ownResult,
  SERVER_INFO_KEY,
  SESSION_VERSIONS,
  STATELESS_VERSIONS,
  UNSUPPORTED_VERSION,
  VERSION_KEY,
} from './wire/protocol.ts'

export interface ServedTool {
  definition: Fields & { name: string }
  /** It is left out of the list, and a call of it is still answered. */
  unlisted?: boolean
  call(args: Fields, exchange: Exchange): Promise<Reply> | Reply
}

export interface ToolServer {
  info: { name: string; version: string }
  instructions?: string
  tools: ServedTool[]
}

async function answer({ info, instructions, tools }: ToolServer, exchange: Exchange): Promise<Reply> {
  const { request } = exchange
  const { method, params = {} } = request
  const requested = metaOf(request)[VERSION_KEY]
  if (isStateless(request) && !STATELESS_VERSIONS.includes(String(requested))) {
    const data = { supported: STATELESS_VERSIONS, requested }
    return { error: { code: UNSUPPORTED_VERSION, message: 'Unsupported protocol version.', data } }
  }
  const lack = lackOfCapabilities(request)
  if (lack) return lack
  const about = { capabilities: { tools: {} }, instructions }
  const uncached = isStateless(request) && { ttlMs: 0, cacheScope: 'private' }
  switch (method) {
    case 'initialize': {
      const protocolVersion = SESSION_VERSIONS.find((it) => it === params.protocolVersion) ?? SESSION_VERSIONS[0]
      return { result: { ...about, protocolVersion, serverInfo: info } }
    }
    case 'server/discover': {
      const _meta = { [SERVER_INFO_KEY]: info }
      return ownResult(request, { ...about, ...uncached, supportedVersions: STATELESS_VERSIONS, _meta })
    }
    case 'ping':
      return ownResult(request, {})
    case 'tools/list':
      return ownResult(request, {
        ...uncached,
        tools: tools.flatMap(({ definition, unlisted }) => (unlisted ? [] : definition)),
      })
    case 'tools/call': {
      const tool = tools.find(({ definition }) => definition.name === params.name)
      return tool?.call(fieldsOf(params.arguments), exchange) ?? failure(INVALID_PARAMS, 'There is no such tool.')
    }
    default:
      return failure(METHOD_NOT_FOUND, 'Method not found.')
  }
}

/** An MCP server with a fixed list of tools, for clients of both generations. Settles when the client has left. */
export async function serveTools(server: ToolServer, connect: Connect): Promise<void> {
  const client = new Client(connect, { request: (exchange) => answer(server, exchange) })
  await client.peer.closed
  await client.close()
}
