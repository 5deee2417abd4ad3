// What descriptors and files say about themselves.
import { futimesSync } from 'node:fs'
import { FDFLAG, FILETYPE, FOLLOW_SYMLINK, FSTFLAG, fail, RIGHT } from '../abi.ts'
import type { Descriptor, OpenFolder } from '../descriptors.ts'
import { hasOtherNames, type Stats, statsOf } from '../files/operations.ts'
import { walk } from '../files/walk.ts'
import type { Calls, Guest } from '../guest.ts'

const FIELDS = ['dev', 'ino', 'type', 'nlink', 'size', 'atimeNs', 'mtimeNs', 'ctimeNs'] as const

const TYPES: Record<Descriptor['kind'], number> = {
  file: FILETYPE.file,
  folder: FILETYPE.directory,
  // As for a pipe, so that no program takes them for a terminal.
  input: FILETYPE.unknown,
  output: FILETYPE.unknown,
}

function writeStats({ memory }: Guest, address: number, stats: Partial<Stats>): void {
  const filestat = memory.bytes(address, 8 * FIELDS.length)
  for (const [index, field] of FIELDS.entries()) {
    filestat.writeBigUInt64LE(BigInt.asUintN(64, BigInt(stats[field] ?? 0)), 8 * index)
  }
}

const statsAt = (folder: OpenFolder, path: string, follow: boolean): Stats =>
  walk(folder, path, follow, ({ stats }) => stats ?? fail('ENOENT'))

type Times = [atime: bigint, mtime: bigint, flags: number]

/** In seconds. Node sets both at once, so one that is not given is set to what it was. */
function newTimes(stats: Stats, [atime, mtime, flags]: Times): [number, number] {
  if (flags & ~FSTFLAG.all) fail('EINVAL')
  const choose = (given: bigint, old: bigint, setsGiven: number, setsNow: number): number => {
    if (flags & setsNow) return flags & setsGiven ? fail('EINVAL') : Date.now() / 1e3
    const micros = Number((flags & setsGiven ? BigInt.asUintN(64, given) : old) / 1000n)
    // A double holds no fraction of a second exactly, and Node rounds down. So aim at the middle of the microsecond.
    return (micros % 1e6 === 0 ? micros : micros + 0.5) / 1e6
  }
  return [
    choose(atime, stats.atimeNs, FSTFLAG.atime, FSTFLAG.atimeNow),
    choose(mtime, stats.mtimeNs, FSTFLAG.mtime, FSTFLAG.mtimeNow),
  ]
}

function setTimesAt(folder: OpenFolder, path: string, follow: boolean, times: Times): void {
  walk(folder, path, follow, (found) => {
    const stats = found.stats ?? fail('ENOENT')
    if (!folder.reach.mayChange(found.path) || hasOtherNames(stats)) fail('ENOTCAPABLE')
    folder.disk.do('setTimes', found, ...newTimes(stats, times))
  })
}

function preopenName({ descriptors }: Guest, fd: number): Buffer {
  const descriptor = descriptors.get(fd)
  return (descriptor.kind === 'folder' && descriptor.preopen) || fail('EBADF')
}

export const STATUS_CALLS = {
  fd_close: ({ descriptors }, fd) => descriptors.close(fd),
  fd_renumber: ({ descriptors }, from, to) => descriptors.renumber(from, to),

  fd_prestat_get(guest, fd, address) {
    const { length } = preopenName(guest, fd)
    guest.memory.bytes(address, 8).fill(0).writeUInt32LE(length, 4)
  },

  fd_prestat_dir_name(guest, fd, address, length) {
    const name = preopenName(guest, fd)
    const room = guest.memory.bytes(address, length)
    if (length < name.length) fail('ENAMETOOLONG')
    room.set(name)
  },

  fd_fdstat_get({ descriptors, memory }, fd, address) {
    const { kind, flags, rights, inheriting } = descriptors.get(fd)
    const fdstat = memory.bytes(address, 24).fill(0)
    fdstat.writeUInt8(TYPES[kind], 0)
    fdstat.writeUInt16LE(flags, 2)
    fdstat.writeUInt32LE(rights, 8)
    fdstat.writeUInt32LE(inheriting, 16)
  },

  fd_fdstat_set_flags({ descriptors }, fd, flags) {
    const descriptor = descriptors.get(fd, RIGHT.setFlags)
    if (flags & ~FDFLAG.all) fail('EINVAL')
    if (descriptor.kind === 'file' && descriptor.fixedFlags & ~flags) fail('ENOTSUP')
    descriptor.flags = flags
  },

  fd_fdstat_set_rights({ descriptors }, fd, rights, inheriting) {
    const descriptor = descriptors.get(fd)
    if (rights & ~BigInt(descriptor.rights) || inheriting & ~BigInt(descriptor.inheriting)) fail('ENOTCAPABLE')
    descriptor.rights = Number(rights)
    descriptor.inheriting = Number(inheriting)
  },

  fd_filestat_get(guest, fd, address) {
    const open = guest.descriptors.get(fd, RIGHT.stat)
    const stats = open.kind === 'file' ? statsOf(open.fd) : open.kind === 'folder' ? statsAt(open, '.', true) : {}
    writeStats(guest, address, stats)
  },

  path_filestat_get(guest, fd, lookup, pathAt, length, address) {
    const folder = guest.descriptors.folder(fd, RIGHT.pathStat)
    writeStats(guest, address, statsAt(folder, guest.memory.path(pathAt, length), !!(lookup & FOLLOW_SYMLINK)))
  },

  fd_filestat_set_times({ descriptors }, fd, ...times) {
    const open = descriptors.get(fd, RIGHT.setTimes)
    if (open.kind === 'folder') setTimesAt(open, '.', true, times)
    if (open.kind === 'file') futimesSync(open.fd, ...newTimes(statsOf(open.fd), times))
  },

  path_filestat_set_times({ descriptors, memory }, fd, lookup, pathAt, length, ...times) {
    const folder = descriptors.folder(fd, RIGHT.pathSetTimes)
    setTimesAt(folder, memory.path(pathAt, length), !!(lookup & FOLLOW_SYMLINK), times)
  },
} satisfies Calls
