import { join } from 'node:path'
import { textIn, writeWhole } from '../../files.ts'

export interface OpenPort {
  workspace: string
  port: number
  /** `out`: confined commands reach the host's port. `in`: the host reaches theirs. Both on loopback only. */
  direction: 'in' | 'out'
}

export const portsFile = (home: string): string => join(home, 'confine', 'ports.json')

export const openPorts = (home: string): OpenPort[] => JSON.parse(textIn(portsFile(home)) ?? '[]')

export const savePorts = (home: string, ports: OpenPort[]): void => writeWhole(portsFile(home), JSON.stringify(ports))

export const portsOf = (home: string, workspace: readonly string[], direction: OpenPort['direction']): number[] =>
  openPorts(home)
    .filter((open) => open.direction === direction && workspace.includes(open.workspace))
    .map(({ port }) => port)

/** The port of the running server's operator side. It can be another after each start. */
export const operatorPort = (home: string): number | undefined =>
  JSON.parse(textIn(join(home, 'server.json')) ?? '{}').port
