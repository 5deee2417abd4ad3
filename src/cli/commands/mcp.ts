import { once } from 'node:events'
import type { Command } from 'commander'
import type { Session } from '../../guard/api.ts'
import type { Offers } from '../../hosts/mcp/gate.ts'
import { runGateway } from '../../hosts/mcp/gateway.ts'
import { stdioClient } from '../../hosts/mcp/links/stdio.ts'
import { log } from '../../hosts/mcp/log.ts'
import type { Connect } from '../../hosts/mcp/wire/peer.ts'
import type { Grant } from '../../sandbox/wasi/files/reach.ts'
import { connectGuard } from '../../server/client.ts'
import { folderOptions } from '../folder-options.ts'
import { loadLocalConfig } from '../local-config.ts'
import { usage, wholeNumber } from '../options.ts'
import { type Upstream, type UpstreamOptions, upstreamOf, withUpstreamOptions } from '../upstream.ts'

interface Options extends UpstreamOptions {
  agent: string
  listen?: number
  token?: string
}

/** Who makes the calls. */
type Agent = { session: Session; offers: Offers | undefined }

type Serve = (agent: Agent, client: Connect) => Promise<void>

async function ownTools(granted: Grant[]): Promise<Serve> {
  const { serveOwnTools } = await import('../../hosts/mcp/tools/serve.ts')
  const { modules } = await loadLocalConfig()
  const folders = granted.length > 0 ? granted : undefined
  return (agent, client) => serveOwnTools({ ...agent, loadConfig: loadLocalConfig, folders, modules }, client)
}

const gatewayTo =
  (server: Upstream): Serve =>
  (agent, client) =>
    runGateway({ ...agent, client, ...server })

async function heldToken(file: string) {
  const { loadHeldToken, toolsNamedBy } = await import('../../guard/token-file.ts')
  const token = await loadHeldToken(file)
  return { token, offers: toolsNamedBy(token) }
}

const signalled = () => Promise.race(['SIGINT', 'SIGTERM', 'SIGHUP'].map((signal) => once(process, signal)))

async function serveHttp(port: number, serve: (client: Connect) => Promise<void>): Promise<void> {
  const listener = await (await import('../../hosts/mcp/links/listener.ts')).listen(port, serve)
  const stopped = signalled()
  log(`Serving MCP at ${listener.url}`)
  await stopped
  await listener.close()
}

export function define(command: Command): void {
  const folders = folderOptions(command, 'the built-in tools')
  withUpstreamOptions(command)
    .usage('[options] [-- command…]')
    .argument('[command...]', "the MCP server to start and guard (default: serve Glovebox's own tools)")
    .option('--agent <name>', 'gateways with the same name share one taint, across restarts', 'default')
    .option('--listen <port>', 'serve Streamable HTTP on this loopback port, instead of stdio', wholeNumber(0, 65_535))
    .option('--token <file>', 'refuse every call that this capability token does not permit')
    .action(async (words: string[], options: Options) => {
      if (options.agent === '') throw usage('A name is empty.', 'Give --agent a word.')
      const upstream = await upstreamOf(words, options)
      if (upstream && folders.length > 0) {
        throw usage("--read and --write are for Glovebox's own tools.", 'Another server is not sandboxed.')
      }
      const serve = upstream ? gatewayTo(upstream) : await ownTools(folders)
      // Where a client happens to start a gateway says nothing about whose files another server reads.
      const workspace = upstream ? undefined : process.cwd()
      const { token, offers } = options.token === undefined ? {} : await heldToken(options.token)
      const guard = await connectGuard({ onFailure: ({ message, hint = '' }) => log(`${message} ${hint}`) })
      try {
        // A broken config is reported here, once, and not as the refusal of every call.
        await guard.link.request('hello', {})
        const session = guard.session(options.agent, { withhold: true, workspace, token })
        // So is a token that the guard does not trust.
        if (token) await session.status()
        if (options.listen !== undefined)
          return await serveHttp(options.listen, (client) => serve({ session, offers }, client))
        if (process.stdin.isTTY) log("Waiting for an MCP client on standard input. This belongs in a client's config.")
        await serve({ session, offers }, stdioClient({ stop: signalled() }))
      } finally {
        await guard.close()
      }
    })
}
