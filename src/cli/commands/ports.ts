import { resolve } from 'node:path'
import type { Command } from 'commander'
import { loadConfig } from '../../config/load.ts'
import { GloveboxError } from '../../errors.ts'
import { realOrSame } from '../../files.ts'
import { resolveHome } from '../../home.ts'
import { layoutOf } from '../../sandbox/confine/layout.ts'
import { type OpenPort, openPorts, operatorPort, savePorts } from '../../sandbox/confine/ports.ts'
import { makePrivateHome } from '../../store/private-home.ts'
import { wholeNumber } from '../options.ts'
import { print, printJson, table } from '../print.ts'

const POSTGRES_PORT = 5432

const meaning = ({ direction }: OpenPort): string =>
  direction === 'out'
    ? "confined commands reach this machine's port"
    : "this machine reaches the confined commands' port"

/** Whoever reaches the operator's side or the store can clear taint. */
async function guardPorts(home: string): Promise<(number | undefined)[]> {
  const { server, store } = await loadConfig(home)
  const database = store === undefined ? undefined : URL.parse(store)
  const isLocal = database && /^(?:localhost|127\.[\d.]+|\[::1\]|)$/.test(database.hostname)
  return [operatorPort(home), server?.port, isLocal ? Number(database.port || POSTGRES_PORT) : undefined]
}

const allBut = (home: string, workspace: string, port: number): OpenPort[] =>
  openPorts(home).filter((open) => open.workspace !== workspace || open.port !== port)

export function define(command: Command): void {
  const onPort = (name: string, description: string) =>
    command
      .command(name)
      .description(description)
      .argument('<port>', 'a TCP port on loopback', wholeNumber(1, 65535))
      .option('--workspace <dir>', 'the project', '.')

  command
    .command('list', { isDefault: true })
    .description('list the opened ports')
    .option('--json', 'print JSON')
    .action(({ json }: { json?: boolean }) => {
      const ports = openPorts(resolveHome())
      if (json) return printJson(ports)
      if (ports.length === 0) return print('No port is open.')
      print(...table(ports.map((open) => [open.port, open.direction, open.workspace])))
    })

  onPort('open', "let a workspace's confined commands reach a port of this machine, such as a database")
    .option('--in', 'the other way: let this machine reach their port, such as a dev server')
    .action(async (port: number, options: { workspace: string; in?: boolean }) => {
      const [home, workspace] = [resolveHome(), realOrSame(resolve(options.workspace))]
      layoutOf({ home, workspace: [workspace], readOnly: [] })
      if ((await guardPorts(home)).includes(port)) {
        throw new GloveboxError('ERR_USAGE', `Port ${port} is the guard's own, and is never opened.`)
      }
      const open: OpenPort = { workspace, port, direction: options.in ? 'in' : 'out' }
      makePrivateHome(home)
      savePorts(home, [...allBut(home, workspace, port), open])
      print(`In ${workspace}, ${meaning(open)} ${port}.`)
    })

  onPort('close', 'close a port again').action((port: number, options: { workspace: string }) => {
    const [home, workspace] = [resolveHome(), realOrSame(resolve(options.workspace))]
    const rest = allBut(home, workspace, port)
    if (rest.length === openPorts(home).length) {
      throw new GloveboxError('ERR_NOT_FOUND', `Port ${port} is not open for this workspace.`, {
        hint: '`glovebox ports` lists those that are.',
      })
    }
    savePorts(home, rest)
    print(`Port ${port} is closed.`)
  })
}
