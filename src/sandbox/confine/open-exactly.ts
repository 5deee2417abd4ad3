import { closeSync, constants, openSync, readlinkSync, realpathSync } from 'node:fs'

const HAS_PROC = process.platform === 'linux'

/**
 * Opens a resolved path, and proves that no link led elsewhere. A confined process that is still running can swap
 * any folder of the workspace for a link to the guard's home, at any moment.
 */
export function openExactly(path: string | Buffer): number {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK)
  const opened = HAS_PROC ? readlinkSync(`/proc/self/fd/${fd}`, 'buffer') : realpathSync.native(path, 'buffer')
  if (opened.equals(Buffer.from(path))) return fd
  closeSync(fd)
  throw Object.assign(new Error(`${path} is reached through a link`), { code: 'ELOOP' })
}

/** Runs `use` with a name for `folder` that keeps its meaning even if the folder is swapped meanwhile. */
export function inFolder<T>(folder: string | Buffer, use: (steady: Buffer) => T): T {
  const fd = openExactly(folder)
  try {
    return use(Buffer.from(HAS_PROC ? `/proc/self/fd/${fd}` : folder))
  } finally {
    closeSync(fd)
  }
}
