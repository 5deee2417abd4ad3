// Reading and writing through a descriptor.
import {
  closeSync,
  constants,
  fdatasyncSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  readvSync,
  writevSync,
} from 'node:fs'
import { FDFLAG, fail, RIGHT } from '../abi.ts'
import type { OpenFile } from '../descriptors.ts'
import { walk } from '../files/walk.ts'
import type { Calls, Guest } from '../guest.ts'
import { lengthOf } from '../memory.ts'

const WHENCE = { start: 0, current: 1, end: 2 }
const LAST_ADVICE = 5

/** Beyond what a double holds exactly, Node would ignore a position or round it. */
const offsetOf = (value: bigint): number =>
  value >= 0n && value <= Number.MAX_SAFE_INTEGER ? Number(value) : fail('EINVAL')

const sizeOf = ({ fd }: OpenFile): number => fstatSync(fd).size

const readAt = ({ fd }: OpenFile, vectors: Buffer[], position: number): number =>
  vectors.length === 0 ? 0 : readvSync(fd, vectors, position)

function writeAt(guest: Guest, file: OpenFile, vectors: Buffer[], position: number): number {
  const length = lengthOf(vectors)
  if (length === 0) return 0
  // A hole counts, or one byte written far out would make a file of terabytes.
  guest.spendWrite(length + Math.max(0, position - sizeOf(file)))
  const written = writevSync(file.fd, vectors, position)
  if (file.flags & (FDFLAG.sync | FDFLAG.dsync)) fsyncSync(file.fd)
  return written
}

function resize(guest: Guest, file: OpenFile, size: number): void {
  guest.spendWrite(size - sizeOf(file))
  ftruncateSync(file.fd, size)
}

/** Checks where the count goes before anything is moved, so that a fault loses no data. */
function transfer(
  { memory }: Guest,
  listAt: number,
  count: number,
  countAt: number,
  move: (vectors: Buffer[]) => number,
) {
  const result = memory.bytes(countAt, 4)
  result.writeUInt32LE(move(memory.vectors(listAt, count)))
}

function flush({ descriptors }: Guest, fd: number, right: number, sync: (fd: number) => void): void {
  const open = descriptors.get(fd)
  if (open.kind === 'input' || open.kind === 'output') fail('EINVAL')
  descriptors.get(fd, right)
  const { O_DIRECTORY } = constants
  const hostFd = open.kind === 'file' ? open.fd : walk(open, '.', true, (found) => open.disk.open(found, O_DIRECTORY))
  try {
    sync(hostFd)
  } finally {
    if (open.kind === 'folder') closeSync(hostFd)
  }
}

export const DATA_CALLS = {
  fd_read(guest, fd, listAt, count, countAt) {
    const from = guest.descriptors.get(fd, RIGHT.read)
    transfer(guest, listAt, count, countAt, (vectors) => {
      if (from.kind === 'input') return from.input.read(vectors, !(from.flags & FDFLAG.nonblock))
      const file = guest.descriptors.file(fd, RIGHT.read)
      const read = readAt(file, vectors, file.position)
      file.position += read
      return read
    })
  },

  fd_write(guest, fd, listAt, count, countAt) {
    const to = guest.descriptors.get(fd, RIGHT.write)
    transfer(guest, listAt, count, countAt, (vectors) => {
      if (to.kind === 'output') return guest.print(to.output, vectors)
      const file = guest.descriptors.file(fd, RIGHT.write)
      if (file.flags & FDFLAG.append) file.position = sizeOf(file)
      const written = writeAt(guest, file, vectors, file.position)
      file.position += written
      return written
    })
  },

  fd_pread(guest, fd, listAt, count, offset, countAt) {
    const file = guest.descriptors.file(fd, RIGHT.read)
    transfer(guest, listAt, count, countAt, (vectors) => readAt(file, vectors, offsetOf(offset)))
  },

  fd_pwrite(guest, fd, listAt, count, offset, countAt) {
    const file = guest.descriptors.file(fd, RIGHT.write)
    transfer(guest, listAt, count, countAt, (vectors) => writeAt(guest, file, vectors, offsetOf(offset)))
  },

  fd_seek({ descriptors, memory }, fd, offset, whence, resultAt) {
    const onlyTells = offset === 0n && whence === WHENCE.current
    const file = descriptors.file(fd, onlyTells ? RIGHT.tell : RIGHT.seek)
    if (whence > WHENCE.end) fail('EINVAL')
    const from = whence === WHENCE.end ? sizeOf(file) : whence === WHENCE.current ? file.position : 0
    const position = offsetOf(BigInt(from) + offset)
    memory.setU64(resultAt, position)
    file.position = position
  },

  fd_tell: ({ descriptors, memory }, fd, resultAt) =>
    memory.setU64(resultAt, descriptors.file(fd, RIGHT.tell).position),

  fd_advise({ descriptors }, fd, _offset, _length, advice) {
    descriptors.file(fd, RIGHT.advise)
    if (advice > LAST_ADVICE) fail('EINVAL')
  },

  fd_allocate(guest, fd, offset, length) {
    const file = guest.descriptors.file(fd, RIGHT.allocate)
    const end = offsetOf(BigInt(offsetOf(offset)) + BigInt(offsetOf(length)))
    if (end > sizeOf(file)) resize(guest, file, end)
  },

  fd_filestat_set_size: (guest, fd, size) => resize(guest, guest.descriptors.file(fd, RIGHT.setSize), offsetOf(size)),

  fd_sync: (guest, fd) => flush(guest, fd, RIGHT.sync, fsyncSync),
  fd_datasync: (guest, fd) => flush(guest, fd, RIGHT.datasync, fdatasyncSync),
} satisfies Calls
