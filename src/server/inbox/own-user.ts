import { readFile } from 'node:fs/promises'
import type { Socket } from 'node:net'
import { endianness } from 'node:os'

export type Peer = Pick<Socket, 'remoteAddress' | 'remotePort' | 'localPort'>

const ESTABLISHED = '01'

/** 127.0.0.1 and a port, as /proc/net/tcp spells them. */
const endpoint = (port = 0): string =>
  `${endianness() === 'LE' ? '0100007F' : '7F000001'}:${port.toString(16).toUpperCase().padStart(4, '0')}`

/** Java, among others, dials 127.0.0.1 from an IPv6 socket. Its row is in /proc/net/tcp6, under ::ffff:127.0.0.1. */
const MAPPED = endianness() === 'LE' ? '0000000000000000FFFF0000' : '00000000000000000000FFFF'

/** Who owns the client's end of a loopback connection, by a table in the format of /proc/net/tcp. See proc_net(5). */
export function ownerOf({ remoteAddress, remotePort, localPort }: Peer, table: string): number | undefined {
  if (remoteAddress !== '127.0.0.1') return undefined
  for (const row of table.split('\n')) {
    const [, from, to, state, , , , uid] = row.trim().split(/\s+/)
    const isIt = (prefix: string) => from === prefix + endpoint(remotePort) && to === prefix + endpoint(localPort)
    if (state === ESTABLISHED && (isIt('') || isIt(MAPPED))) return Number(uid)
  }
  return undefined
}

/**
 * On Linux a link reaches the browser on a command line, which every user can read and be quicker to use. So the kernel
 * is asked whose connection this is. On other systems the link is on no command line that another user can read.
 */
export async function isOwnUser(peer: Peer): Promise<boolean> {
  if (process.platform !== 'linux') return true
  const ownerIn = async (file: string) => ownerOf(peer, await readFile(file, 'ascii').catch(() => ''))
  return ((await ownerIn('/proc/net/tcp')) ?? (await ownerIn('/proc/net/tcp6'))) === process.getuid?.()
}
