import { once } from 'node:events'
import { validateHeaderName, validateHeaderValue } from 'node:http'
import type { Command } from 'commander'
import { GloveboxError } from '../../errors.ts'
import type { Session } from '../../guard/api.ts'
import { runGateway } from '../../hosts/mcp/gateway.ts'
import { childServer } from '../../hosts/mcp/links/child.ts'
import { stdioClient } from '../../hosts/mcp/links/stdio.ts'
import { log } from '../../hosts/mcp/log.ts'
import { OWN_SERVER, serverName } from '../../hosts/mcp/server-name.ts'
import type { Connect } from '../../hosts/mcp/wire/peer.ts'
import type { Grant } from '../../sandbox/wasi/files/reach.ts'
import { connectGuard } from '../../server/client.ts'
import { folderOptions } from '../folder-options.ts'
import { loadLocalConfig } from '../local-config.ts'
import { wholeNumber } from '../options.ts'

interface Options {
  agent: string
  name?: string
  url?: string
  header?: string[]
  listen?: number
  token?: string
}

type Serve = (session: Session, client: Connect) => Promise<void>

const usage = (message: string, hint: string) => new GloveboxError('ERR_USAGE', message, { hint })

function variable(_reference: string, name: string): string {
  const value = process.env[name]
  if (value === undefined) throw usage(`A --header uses ${name}, which is not set.`, "Set it in the server's `env`.")
  return value
}

function parseHeader(header: string): [string, string] {
  const [, name = '', template = ''] = /^([^:]*):(.*)$/s.exec(header) ?? []
  const value = template.trim().replace(/\$\{(\w+)\}/g, variable)
  try {
    validateHeaderName(name)
    validateHeaderValue(name, value)
  } catch {
    // The header is not repeated, since it is likely to hold a credential.
    throw usage('A --header is not valid.', "Write it as 'Name: value', on one line.")
  }
  return [name.toLowerCase(), value]
}

async function remote(address: string, headers: string[]): Promise<{ name: string; upstream: Connect }> {
  const url = URL.parse(address)
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw usage('--url is not an http or https URL.', 'For example: --url https://mail.example.com/mcp')
  }
  const { remoteServer } = await import('../../hosts/mcp/links/remote.ts')
  return { name: url.host, upstream: remoteServer(url, Object.fromEntries(headers.map(parseHeader))) }
}

async function ownTools(granted: Grant[]): Promise<Serve> {
  const { serveOwnTools } = await import('../../hosts/mcp/tools/serve.ts')
  const { modules } = await loadLocalConfig()
  const folders = granted.length > 0 ? granted : undefined
  return (session, client) => serveOwnTools({ session, loadConfig: loadLocalConfig, folders, modules }, client)
}

async function chooseServer(
  command: string[],
  { agent, name, url, header }: Options,
  folders: Grant[],
): Promise<Serve> {
  if (agent === '' || name === '') throw usage('A name is empty.', 'Give --agent and --name a word each.')
  if (header && url === undefined) throw usage('--header needs --url.', 'A command takes its secrets from `env`.')
  if (url !== undefined && command.length > 0) throw usage('Both --url and a command were given.', 'Give one server.')
  if (url === undefined && command.length === 0) {
    if (name !== undefined) throw usage('--name needs a server.', 'Give a command after --, or --url.')
    return ownTools(folders)
  }
  if (folders.length > 0)
    throw usage("--read and --write are for Glovebox's own tools.", 'Another server is not sandboxed.')
  if (name?.toLowerCase() === OWN_SERVER) {
    throw usage(`The name "${OWN_SERVER}" belongs to the built-in tools.`, 'Give --name another.')
  }
  const found =
    url === undefined ? { name: serverName(command), upstream: childServer(command) } : await remote(url, header ?? [])
  return (session, client) => runGateway({ session, server: name ?? found.name, client, upstream: found.upstream })
}

const heldToken = async (file: string) => (await import('../../guard/token-file.ts')).loadHeldToken(file)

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
  command
    .usage('[options] [-- command…]')
    .argument('[command...]', "the MCP server to start and guard (default: serve Glovebox's own tools)")
    .option('--agent <name>', 'gateways with the same name share one taint, across restarts', 'default')
    .option('--name <name>', "the server's name in the config (default: its package, script or host)")
    .option('--url <url>', 'guard a Streamable HTTP server')
    .option('--header <header>', "'Name: value' to send to --url; repeatable", (it, all: string[] = []) => [...all, it])
    .option('--listen <port>', 'serve Streamable HTTP on this loopback port, instead of stdio', wholeNumber(0, 65_535))
    .option('--token <file>', 'refuse every call that this capability token does not permit')
    .passThroughOptions()
    .action(async (words: string[], options: Options) => {
      const serve = await chooseServer(words, options, folders)
      const token = options.token === undefined ? undefined : await heldToken(options.token)
      const guard = await connectGuard({ onFailure: ({ message, hint = '' }) => log(`${message} ${hint}`) })
      try {
        // A broken config is reported here, once, and not as the refusal of every call.
        await guard.link.request('hello', {})
        const session = guard.session(options.agent, { withhold: true, workspace: process.cwd(), token })
        // So is a token that the guard does not trust.
        if (token) await session.status()
        if (options.listen !== undefined) return await serveHttp(options.listen, (client) => serve(session, client))
        if (process.stdin.isTTY) log("Waiting for an MCP client on standard input. This belongs in a client's config.")
        await serve(session, stdioClient({ stop: signalled() }))
      } finally {
        await guard.close()
      }
    })
}
