import { mkdtempSync, rmdirSync, rmSync, symlinkSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'

/** `sun_path` holds 104 bytes on macOS and 108 on Linux, and Node cuts a longer path short without a word. */
const MAX_PATH_BYTES = 103

export const agentSocketOf = (home: string): string =>
  join(process.platform === 'win32' ? '\\\\?\\pipe' : '', home, 'agent.sock')

/**
 * Binds or connects through a path that fits. A long one is reached by a short-lived link to its folder, so the
 * socket itself never leaves the home, where other users cannot replace it and confined commands cannot see it.
 */
export async function viaShortPath<T>(socket: string, use: (path: string) => Promise<T>): Promise<T> {
  if (process.platform === 'win32' || Buffer.byteLength(socket) <= MAX_PATH_BYTES) return use(socket)
  const link = join(mkdtempSync('/tmp/glovebox-link-'), 'to')
  try {
    symlinkSync(dirname(socket), link)
    return await use(join(link, basename(socket)))
  } finally {
    rmSync(link, { force: true })
    rmdirSync(dirname(link))
  }
}
