import { readFile } from 'node:fs/promises'
import type { Socket } from 'node:net'
import { endianness } from 'node:os'

export type Peer = Pick<Socket, 'remoteAddress' | 'remotePort' | 'localPort'>

const ESTABLISHED = '01'

/** 127.0.0.1 and a port, as /proc/net/tcp spells them. */
const endpoint = (port = 0): string =>
  `${endianness() === 'LE' ? '0100007F' : '7F000001'}:${port.toString(16).toUpperCase().padStart(4, '0')}`

/** Who owns the client's end of a loopback connection, by a table in the format of /proc/net/tcp. See proc_net(5). */
export function ownerOf({ remoteAddress, remotePort, localPort }: Peer, table: string): number | undefined {
  if (remoteAddress !== '127.0.0.1') return undefined
  for (const row of table.split('\n')) {
    const [, from, to, state, , , , uid] = row.trim().split(/\s+/)
    if (from === endpoint(remotePort) && to === endpoint(localPort) && state === ESTABLISHED) return Number(uid)
  }
  return undefined
}

/**
 * On Linux a link reaches the browser on a command line, which every user can read and be quicker to use. So the kernel
 * is asked whose connection this is. On other systems the link is on no command line that another user can read.
 */
export async function isOwnUser(peer: Peer): Promise<boolean> {
  if (process.platform !== 'linux') return true
  const table = await readFile('/proc/net/tcp', 'ascii').catch(() => '')
  return ownerOf(peer, table) === process.getuid?.()
}
