import { closeSync, constants, fchmodSync, fchownSync, ftruncateSync } from 'node:fs'
import {
  codeOf,
  FDFLAG,
  FILE_READING,
  FILE_WRITING,
  FILETYPE,
  FOLDER_READING,
  FOLDER_WRITING,
  FOLLOW_SYMLINK,
  fail,
  OFLAG,
  RIGHT,
} from '../abi.ts'
import type { OpenFile, OpenFolder } from '../descriptors.ts'
import { hasOtherNames, statsOf } from '../files/operations.ts'
import type { Bounds } from '../files/reach.ts'
import { type Found, walk } from '../files/walk.ts'
import type { Calls, Guest } from '../guest.ts'

const { O_APPEND, O_CREAT, O_EXCL, O_NOCTTY, O_NONBLOCK, O_RDONLY, O_RDWR, O_WRONLY } = constants

interface Request {
  how: number
  rights: number
  inheriting: number
  flags: number
}

function openFolder(from: OpenFolder, found: Found, { how, rights, inheriting, flags }: Request): OpenFolder {
  if (how & (OFLAG.create | OFLAG.truncate) || (rights & RIGHT.write && !(how & OFLAG.directory))) fail('EISDIR')
  const { disk, reach, root } = from
  const possible = FOLDER_READING | (reach.holdsWritable(found.path) ? FOLDER_WRITING : 0)
  return { kind: 'folder', disk, reach, root, names: found.names, rights: rights & possible, inheriting, flags }
}

function adopt(fd: number, { mode, uid, gid }: NonNullable<Bounds['newFiles']>): void {
  try {
    fchmodSync(fd, mode)
    fchownSync(fd, uid, gid)
  } catch (error) {
    // Only root may give a file away, and some file systems keep neither. It is then as when an editor saves it.
    if (!['EPERM', 'EINVAL', 'ENOTSUP'].includes(codeOf(error))) throw error
  }
}

function openFile(guest: Guest, { disk, reach }: OpenFolder, found: Found, { how, rights, flags }: Request): OpenFile {
  const creates = !found.stats
  const writes = !!(rights & RIGHT.write || how & OFLAG.truncate)
  const mayChange = (writes || creates || !!(rights & FILE_WRITING)) && reach.mayChange(found.path)
  if ((writes || creates) && !mayChange) fail('ENOTCAPABLE')
  if (creates) guest.spendCreation()
  const like = creates ? guest.job.bounds?.newFiles : undefined
  const access = writes ? (rights & RIGHT.read ? O_RDWR : O_WRONLY) : O_RDONLY
  const creation = creates ? O_CREAT | (how & OFLAG.exclusive ? O_EXCL : 0) : 0
  // The entry may have become a pipe or a hard link since it was looked at. So opening neither waits nor truncates,
  // and it is the open file that is checked.
  const fd = disk.open(
    found,
    access | creation | (flags & FDFLAG.append ? O_APPEND : 0) | O_NONBLOCK | O_NOCTTY,
    like?.mode,
  )
  try {
    const stats = statsOf(fd)
    const isShared = hasOtherNames(stats)
    if (stats.type !== FILETYPE.file || (writes && isShared) || reach.isGuardFile(stats)) fail('ENOTCAPABLE')
    if (like && !isShared) adopt(fd, like)
    if (how & OFLAG.truncate) ftruncateSync(fd)
    if (rights & RIGHT.read && !creates) guest.noteRead(found.path)
    const possible = FILE_READING | (writes ? FILE_WRITING : mayChange && !isShared ? RIGHT.setTimes : 0)
    const fixedFlags = flags & FDFLAG.append
    return { kind: 'file', fd, position: 0, rights: rights & possible, inheriting: 0, flags, fixedFlags }
  } catch (error) {
    closeSync(fd)
    throw error
  }
}

function open(guest: Guest, from: OpenFolder, found: Found, request: Request): OpenFile | OpenFolder {
  const { how } = request
  const type = found.stats?.type
  if (type === undefined && !(how & OFLAG.create)) fail('ENOENT')
  if (type === undefined && found.wantsFolder) fail('EISDIR')
  if (type !== undefined && how & OFLAG.create && how & OFLAG.exclusive) fail('EEXIST')
  if (type === FILETYPE.symlink) fail('ELOOP')
  // Merely opening a device can act on it.
  if (type === FILETYPE.unknown || !from.reach.mayRead(found.path)) fail('ENOTCAPABLE')
  if (type === FILETYPE.directory) return openFolder(from, found, request)
  return how & OFLAG.directory ? fail('ENOTDIR') : openFile(guest, from, found, request)
}

export const OPEN_CALLS = {
  path_open(guest, fd, lookup, pathAt, length, how, wanted, wantedInheriting, flags, resultAt) {
    const { descriptors, memory } = guest
    const needed = (how & OFLAG.create ? RIGHT.pathCreateFile : 0) | (how & OFLAG.truncate ? RIGHT.pathSetSize : 0)
    const from = descriptors.folder(fd, RIGHT.pathOpen | needed)
    const result = memory.bytes(resultAt, 4)
    if (how & ~OFLAG.all || flags & ~FDFLAG.all || (how & OFLAG.create && how & OFLAG.directory)) fail('EINVAL')
    // Runtimes ask for more rights than they will use. They get those that apply, but never silently less data access.
    if (wanted & BigInt((RIGHT.read | RIGHT.write) & ~from.inheriting)) fail('ENOTCAPABLE')
    const inherited = (rights: bigint) => Number(rights & BigInt(from.inheriting))
    const request = { how, flags, rights: inherited(wanted), inheriting: inherited(wantedInheriting) }
    const follows = !!(lookup & FOLLOW_SYMLINK) && !(how & OFLAG.create && how & OFLAG.exclusive)
    // With no descriptor to give, nothing may be made or truncated.
    descriptors.free()
    const opened = walk(from, memory.path(pathAt, length), follows, (found) => open(guest, from, found, request))
    result.writeUInt32LE(descriptors.add(opened))
  },
} satisfies Calls
