import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { createSecureContext } from 'node:tls'
import type { Command } from 'commander'
import { GloveboxError, messageOf } from '../../errors.ts'
import { resolveHome } from '../../home.ts'
import { packageFile } from '../../install.ts'
import type { Address } from '../../server/http.ts'
import { type Instance, signInLinks } from '../../server/instance.ts'
import { jsonLog } from '../../server/log.ts'
import { type ServerOptions, serveUntilStopped, startServer } from '../../server/server.ts'
import { refuseUnderSystemGuard } from '../../server/system.ts'
import { quoted } from '../../shell-word.ts'
import { wholeNumber } from '../options.ts'
import { print } from '../print.ts'

interface Options {
  port?: number
  socket?: string
  listen?: Address
  tlsCert?: string
  tlsKey?: string
  logCalls?: boolean
}

const MIN_KEY_LENGTH = 32

const portNumber = wholeNumber(0, 65_535)

function parseAddress(text: string): Address {
  const colon = text.lastIndexOf(':')
  const host = text.slice(0, Math.max(colon, 0)).replace(/^\[(.*)\]$/, '$1')
  return { host: host || '127.0.0.1', port: portNumber(text.slice(colon + 1)) }
}

/** Keys come from the environment, since every user of a machine can read a command line. */
function apiKeys(): string[] {
  const keys = process.env.GLOVEBOX_API_KEYS?.match(/[^\s,]+/g) ?? []
  if (keys.length > 0 && keys.every((key) => key.length >= MIN_KEY_LENGTH)) return keys
  throw new GloveboxError(
    'ERR_CONFIG',
    `--listen needs GLOVEBOX_API_KEYS, with ${MIN_KEY_LENGTH} or more characters a key.`,
    {
      hint: 'Make one with `openssl rand -hex 32`. Separate several with commas.',
    },
  )
}

/** Tried here, so that a wrong file does not first stop a server that started on demand. */
function identityIn(certFile: string, keyFile: string): Address['tls'] {
  try {
    const identity = { cert: readFileSync(certFile), key: readFileSync(keyFile) }
    createSecureContext(identity)
    return identity
  } catch (cause) {
    throw new GloveboxError('ERR_CONFIG', `${certFile} and ${keyFile} cannot be used for TLS: ${messageOf(cause)}`, {
      cause,
      hint: '--tls-cert takes a PEM certificate chain, and --tls-key its PEM key, with no passphrase.',
    })
  }
}

function apiOf({ listen, tlsCert, tlsKey }: Options): ServerOptions['api'] {
  if (!tlsCert && !tlsKey) return listen && { ...listen, keys: apiKeys() }
  if (!listen || !tlsCert || !tlsKey)
    throw new GloveboxError('ERR_USAGE', 'TLS needs --listen, --tls-cert and --tls-key.')
  return { ...listen, keys: apiKeys(), tls: identityIn(tlsCert, tlsKey) }
}

function apiUrl({ host, tls }: Address, port: number | undefined): string {
  return `${tls ? 'https' : 'http'}://${host.includes(':') ? `[${host}]` : host}:${port}`
}

/** Every command is spelt by its path, which works wherever and however the package was installed. */
async function greeting(home: string, instance: Instance, state: string): Promise<string[]> {
  const bin = packageFile('dist/glovebox.cjs')
  const env = process.env.GLOVEBOX_HOME ? { GLOVEBOX_HOME: home } : undefined
  const glovebox = `${env ? `GLOVEBOX_HOME=${quoted(home)} ` : ''}node ${quoted(bin)}`
  const entry = { command: process.execPath, args: [bin, 'mcp', '--', 'SERVER_COMMAND', 'ITS_ARGUMENTS'], env }
  return [
    `Glovebox ${instance.version} is ${state} in ${home} (process ${instance.pid}).`,
    '',
    `Sign in to the inbox:  ${(await signInLinks(instance)).printed}`,
    '',
    "To connect an agent, put Glovebox in front of each MCP server in your client's config:",
    `  ${JSON.stringify(entry)}`,
    '',
    `Get a new sign-in link:       ${glovebox} inbox`,
    `See what is waiting for you:  ${glovebox} pending`,
    `Watch an attack fail:         ${glovebox} demo`,
    `Stop this server:             ${glovebox} stop`,
  ]
}

export function define(command: Command): void {
  command
    .option('--port <number>', "the loopback port of the operator's side (default: any free one)", portNumber)
    .option('--socket <path>', "also serve agents at this socket, open to the users in this process's group", (path) =>
      resolve(path),
    )
    .option('--listen <[host:]port>', 'also serve agents over HTTP, with the keys in GLOVEBOX_API_KEYS', parseAddress)
    .option('--tls-cert <file>', 'a PEM certificate chain for --listen')
    .option('--tls-key <file>', 'its PEM private key')
    .option('--log-calls', 'log every call, and not only those that fail')
    .action(async (options: Options) => {
      refuseUnderSystemGuard()
      const home = resolveHome()
      const api = apiOf(options)
      const log = jsonLog((line) => process.stderr.write(line))
      // Node would print a library's warning among the JSON lines.
      process.removeAllListeners('warning').on('warning', ({ message }) => log('warning', { message }))
      const server = await startServer({ home, log, ...options, api })
      if ('stop' in server) {
        const serving = serveUntilStopped(server)
        // A fleet's output goes to a log collector, which must not get the operator's credential.
        if (api) print(`Glovebox ${server.instance.version} serves agents at ${apiUrl(api, server.apiPort)}`)
        else print(...(await greeting(home, server.instance, 'running')))
        return serving
      }
      const { port, ...others } = options
      if ((port && port !== server.running.port) || Object.keys(others).length > 0) {
        throw new GloveboxError(
          'ERR_USAGE',
          `A server is already running in ${home}, on port ${server.running.port}.`,
          {
            hint: 'Run `glovebox stop` first, or set GLOVEBOX_HOME to another folder.',
          },
        )
      }
      print(...(await greeting(home, server.running, 'already running')))
    })
}
