import {
  closeSync,
  constants,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  writeFileSync,
} from 'node:fs'
import { dirname } from 'node:path'

const HAS_PROC = process.platform === 'linux'

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code

/** A file's text, or nothing if there is no such file. */
export function textIn(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8')
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'EISDIR'].includes(codeOf(error) ?? '')) return undefined
    throw error
  }
}

/** Writes a file of the guard's own, so that a reader gets all of it or none. */
export function writeWhole(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 })
  writeFileSync(`${file}.${process.pid}`, text, { mode: 0o600 })
  renameSync(`${file}.${process.pid}`, file)
}

export const realOrSame = (path: string): string => (existsSync(path) ? realpathSync(path) : path)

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
