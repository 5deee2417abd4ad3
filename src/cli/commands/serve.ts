import { resolve } from 'node:path'
import type { Command } from 'commander'
import { GloveboxError } from '../../errors.ts'
import { resolveHome } from '../../home.ts'
import { packageFile } from '../../install.ts'
import { type Instance, signInUrl } from '../../server/instance.ts'
import { jsonLog } from '../../server/log.ts'
import { serveUntilStopped, startServer } from '../../server/server.ts'
import { wholeNumber } from '../options.ts'
import { print } from '../print.ts'

interface Options {
  port?: number
  socket?: string
}

const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`

/** Every command is spelt by its path, which works wherever and however the package was installed. */
function greeting(home: string, instance: Instance, state: string): string[] {
  const bin = packageFile('dist/glovebox.cjs')
  const env = process.env.GLOVEBOX_HOME ? { GLOVEBOX_HOME: home } : undefined
  const glovebox = `${env ? `GLOVEBOX_HOME=${shellWord(home)} ` : ''}node ${shellWord(bin)}`
  const entry = { command: process.execPath, args: [bin, 'mcp', '--', 'SERVER_COMMAND', 'ITS_ARGUMENTS'], env }
  return [
    `Glovebox ${instance.version} is ${state} in ${home} (process ${instance.pid}).`,
    '',
    `Sign in:  ${signInUrl(instance)}`,
    '',
    "To connect an agent, put Glovebox in front of each MCP server in your client's config:",
    `  ${JSON.stringify(entry)}`,
    '',
    `See what is waiting for you:  ${glovebox} pending`,
    `Watch an attack fail:         ${glovebox} demo`,
    `Stop this server:             ${glovebox} stop`,
  ]
}

export function define(command: Command): void {
  command
    .option(
      '--port <number>',
      "the loopback port of the operator's side (default: any free one)",
      wholeNumber(0, 65_535),
    )
    .option('--socket <path>', "also serve agents at this socket, open to the users in this process's group", (path) =>
      resolve(path),
    )
    .action(async (options: Options) => {
      const home = resolveHome()
      const server = await startServer({ home, log: jsonLog((line) => process.stderr.write(line)), ...options })
      if ('stop' in server) {
        const serving = serveUntilStopped(server)
        print(...greeting(home, server.instance, 'running'))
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
      print(...greeting(home, server.running, 'already running'))
    })
}
