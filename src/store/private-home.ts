import { chmodSync, mkdirSync, statSync } from 'node:fs'
import { GloveboxError, messageOf } from '../errors.ts'

const STICKY = 0o1000
const hint = 'Set GLOVEBOX_HOME to a folder of your own that holds nothing else.'

/** Creates the home if need be, and shuts other users out of it: it holds the keys, the evidence and the socket. */
export function makePrivateHome(home: string): void {
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 })
    if (!process.getuid) return
    const { mode, uid } = statSync(home)
    // Root is refused too: files that it made in another user's home would lock that user's server out.
    if (uid !== process.getuid()) throw new Error('it belongs to another user')
    if (mode & STICKY) throw new Error('it is a shared folder')
    if (mode & 0o077) chmodSync(home, mode & 0o700)
  } catch (cause) {
    throw new GloveboxError('ERR_HOME', `${home} cannot be the guard's home: ${messageOf(cause)}.`, { cause, hint })
  }
}
