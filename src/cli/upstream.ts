import { validateHeaderName, validateHeaderValue } from 'node:http'
import type { Command } from 'commander'
import { childServer } from '../hosts/mcp/links/child.ts'
import { OWN_SERVER, serverName } from '../hosts/mcp/server-name.ts'
import type { Connect } from '../hosts/mcp/wire/peer.ts'
import { each, usage } from './options.ts'

export interface UpstreamOptions {
  name?: string
  url?: string
  header?: string[]
  urlEnv?: string
  headerEnv?: string[]
}

/** An MCP server, under the name by which it is labelled and pinned. */
export interface Upstream {
  server: string
  upstream: Connect
}

export const withUpstreamOptions = (command: Command): Command =>
  command
    .option('--name <name>', "the server's name in the config (default: its package, script or host)")
    .option('--url <url>', 'a Streamable HTTP server, instead of a command')
    .option('--header <header>', "'Name: value' to send to --url; repeatable", each)
    .option('--url-env <variable>', 'like --url, for a URL that holds a secret')
    .option('--header-env <name=variable>', "send this variable's value as a header; repeatable", each)
    .passThroughOptions()

function variable(name: string, option = '--header'): string {
  const value = process.env[name]
  if (value === undefined) throw usage(`A ${option} uses ${name}, which is not set.`, "Set it in the server's `env`.")
  return value
}

function parseHeader(header: string): [string, string] {
  const [, name = '', template = ''] = /^([^:]*):(.*)$/s.exec(header) ?? []
  const value = template.trim().replace(/\$\{(\w+)\}/g, (_, name: string) => variable(name))
  try {
    validateHeaderName(name)
    validateHeaderValue(name, value)
  } catch {
    // The header is not repeated, since it is likely to hold a credential.
    throw usage('A --header is not valid.', "Write it as 'Name: value', on one line.")
  }
  return [name.toLowerCase(), value]
}

async function remote(address: string, headers: string[]): Promise<Upstream> {
  const url = URL.parse(address)
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw usage('--url is not an http or https URL.', 'For example: --url https://mail.example.com/mcp')
  }
  const { remoteServer } = await import('../hosts/mcp/links/remote.ts')
  return { server: url.host, upstream: remoteServer(url, Object.fromEntries(headers.map(parseHeader))) }
}

/** The server that a command line gives, if it gives one. */
export async function upstreamOf(command: string[], options: UpstreamOptions): Promise<Upstream | undefined> {
  const { name, urlEnv, headerEnv = [] } = options
  if (options.url !== undefined && urlEnv !== undefined)
    throw usage('Both --url and --url-env were given.', 'Give one.')
  const url = urlEnv === undefined ? options.url : variable(urlEnv, '--url-env')
  const headers = [
    ...(options.header ?? []),
    ...headerEnv.map((pair) => pair.replace(/=(\w+)$/, (_, name) => `: \${${name}}`)),
  ]
  if (name === '') throw usage('A name is empty.', 'Give --name a word.')
  if (headers.length > 0 && url === undefined)
    throw usage('--header needs --url.', 'A command takes its secrets from `env`.')
  if (url !== undefined && command.length > 0) throw usage('Both --url and a command were given.', 'Give one server.')
  if (url === undefined && command.length === 0) {
    if (name !== undefined) throw usage('--name needs a server.', 'Give a command after --, or --url.')
    return undefined
  }
  if (name?.toLowerCase() === OWN_SERVER) {
    throw usage(`The name "${OWN_SERVER}" belongs to the built-in tools.`, 'Give --name another.')
  }
  const found =
    url === undefined ? { server: serverName(command), upstream: childServer(command) } : await remote(url, headers)
  return { ...found, server: name ?? found.server }
}
