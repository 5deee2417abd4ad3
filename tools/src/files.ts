// Files by their path from the granted folder. No symlink at the end of a path is followed: the host resolved those.
import { bytesOf, fail, RESULT, readAll, textOf, writeAll } from './system'
import {
  fd_close,
  fd_filestat_get,
  fd_readdir,
  fd_sync,
  path_create_directory,
  path_open,
  path_rename,
} from './wasi_snapshot_preview1'

const GRANT: u32 = 3
const MAX_FILE_BYTES: u64 = 32 << 20

const OPEN_FOLDER: u32 = 2
const OPEN_NEW: u32 = 1 | 4
const RIGHTS_TO_READ: u64 = (1 << 1) | (1 << 21)
const RIGHTS_TO_LIST: u64 = 1 << 14
const RIGHTS_TO_WRITE: u64 = (1 << 6) | (1 << 4)

export const FOLDER: u8 = 3
export const FILE: u8 = 4
export const SYMLINK: u8 = 7

const EEXIST = 20
const EFBIG = 22
const EIO = 29
const EISDIR = 31
export const ENOTDIR = 54

/** Why the last function here gave nothing. */
export let errno = 0

function reason(): string {
  if (errno === 2 || errno === 63) return 'the system does not permit it'
  if (errno === 19 || errno === 51) return 'the disk is full'
  if (errno === EFBIG) return `it is larger than ${MAX_FILE_BYTES >> 20} MiB`
  if (errno === EISDIR) return 'it is a folder'
  if (errno === 32) return 'it is a symlink that leads nowhere, or it has just changed'
  if (errno === 37) return 'its name is too long'
  if (errno === 44) return 'it does not exist'
  if (errno === ENOTDIR) return 'a file is where a folder should be'
  if (errno === 69) return 'the file system is read-only'
  if (errno === 76) return 'it is protected, or not an ordinary file'
  return `WASI error ${errno}`
}

export function failTo(verb: string): void {
  fail(`That path cannot be ${verb}: ${reason()}.`)
}

/** Gives -1 if it fails. */
function open(path: string, how: u32, rights: u64): i32 {
  const name = bytesOf(path)
  errno = path_open(GRANT, 0, name.dataStart, name.length, how, rights, 0, 0, RESULT)
  return errno === 0 ? load<i32>(RESULT) : -1
}

export function exists(path: string): bool {
  const fd = open(path, 0, 0)
  return fd >= 0 && fd_close(fd) === 0
}

export function readFile(path: string): Uint8Array | null {
  const fd = open(path, 0, RIGHTS_TO_READ)
  if (fd < 0) return null
  errno = fd_filestat_get(fd, RESULT)
  const size = load<u64>(RESULT, 32)
  if (errno === 0) errno = load<u8>(RESULT, 16) === FOLDER ? EISDIR : size > MAX_FILE_BYTES ? EFBIG : 0
  const bytes = errno === 0 ? readAll(fd, i32(size)) : null
  if (errno === 0 && !bytes) errno = EIO
  fd_close(fd)
  return bytes
}

export class Entry {
  name: string = ''
  type: u8 = 0
}

/** By name, without `.` and `..`. */
export function readFolder(path: string): Entry[] | null {
  const fd = open(path, OPEN_FOLDER, RIGHTS_TO_LIST)
  if (fd < 0) return null
  const entries: Entry[] = []
  const listing = new Uint8Array(4096)
  let cookie: u64 = 0
  for (let used = listing.length; used === listing.length && errno === 0; ) {
    errno = fd_readdir(fd, listing.dataStart, listing.length, cookie, RESULT)
    used = errno === 0 ? load<i32>(RESULT) : 0
    for (let at = 0; at + 24 <= used; ) {
      const dirent = listing.dataStart + at
      const end = at + 24 + load<i32>(dirent, 16)
      if (end > used) break
      const name = textOf(listing.subarray(at + 24, end))
      if (name !== '.' && name !== '..') entries.push({ name, type: load<u8>(dirent, 20) })
      cookie = load<u64>(dirent)
      at = end
    }
  }
  fd_close(fd)
  return errno === 0 ? entries.sort((a, b) => (a.name < b.name ? -1 : i32(a.name > b.name))) : null
}

export function makeParents(path: string): void {
  for (let end = path.indexOf('/'); end > 0; end = path.indexOf('/', end + 1)) {
    const name = bytesOf(path.slice(0, end))
    errno = path_create_directory(GRANT, name.dataStart, name.length)
    if (errno !== 0 && errno !== EEXIST) failTo('written')
  }
}

/** Writes `draft`, then moves it to `path`. Whenever the program is stopped, the file is whole: old or new. */
export function replaceFile(path: string, draft: string, bytes: Uint8Array): void {
  const fd = open(draft, OPEN_NEW, RIGHTS_TO_WRITE)
  if (errno === 0) errno = writeAll(fd, bytes)
  if (errno === 0) errno = fd_sync(fd)
  const from = bytesOf(draft)
  const to = bytesOf(path)
  if (errno === 0) errno = path_rename(GRANT, from.dataStart, from.length, GRANT, to.dataStart, to.length)
  if (errno !== 0) failTo('written')
}
