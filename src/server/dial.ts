import { once } from 'node:events'
import { connect, type Socket } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { GloveboxError, messageOf } from '../errors.ts'
import { viaShortPath } from './socket-path.ts'

/** A full backlog (EAGAIN) passes, so it is waited out. */
const BACKLOG_TRIES = 100

export const unreachable = (hint: string): GloveboxError =>
  new GloveboxError('ERR_GUARD_UNREACHABLE', "The guard's server cannot be reached.", { hint })

export async function dial(path: string): Promise<Socket> {
  for (let tries = 1; ; tries++) {
    try {
      return await viaShortPath(path, async (short) => {
        const socket = connect(short)
        await once(socket, 'connect')
        return socket
      })
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN' || tries === BACKLOG_TRIES) {
        throw unreachable(messageOf(error))
      }
    }
    await sleep(20)
  }
}
