// Listing, making, moving and removing the names in a folder.
import { isInside } from '../../../effects/path-match.ts'
import { FILETYPE, fail, RIGHT } from '../abi.ts'
import type { OpenFolder } from '../descriptors.ts'
import { pathOf } from '../files/disk.ts'
import type { FolderEntry } from '../files/operations.ts'
import { type Found, namesBelow, type Start, walk } from '../files/walk.ts'
import type { Calls, Guest } from '../guest.ts'

const DIRENT_BYTES = 24

function listingOf(guest: Guest, open: OpenFolder): FolderEntry[] {
  return walk(open, '.', true, (found) => {
    const { disk, reach } = open
    if (!reach.mayRead(found.path)) fail('ENOTCAPABLE')
    if (!reach.isOnlyTheWay(found.path)) guest.noteRead(found.path)
    const entries = disk.do('list', found).filter(({ name }) => reach.sees(pathOf({ folder: found.folder, name })))
    // `..` cannot be opened from here, so it shows the folder itself, as at the root of a file system.
    const dots = ['.', '..'].map((name) => ({ name, type: FILETYPE.directory, ino: found.stats?.ino ?? 0n }))
    return [...dots, ...entries]
  })
}

function direntOf({ name, type, ino }: FolderEntry, next: number): Buffer {
  const dirent = Buffer.alloc(DIRENT_BYTES + Buffer.byteLength(name))
  dirent.writeBigUInt64LE(BigInt(next), 0)
  dirent.writeBigUInt64LE(BigInt.asUintN(64, ino), 8)
  dirent.writeUInt32LE(dirent.write(name, DIRENT_BYTES), 16)
  dirent.writeUInt8(type, 20)
  return dirent
}

/** A name that may be removed or replaced. */
function checkChange({ reach }: Start, { name, path }: Found): void {
  if (!reach.mayChange(path)) fail('ENOTCAPABLE')
  if (name === '.') fail('EINVAL')
}

/** Moving a folder changes every path below it, so each must be one that the program could have changed itself. */
function checkMove(start: Start, from: Found, to: Found): void {
  const { disk, reach } = start
  if (!reach.mayRead(from.path)) fail('ENOTCAPABLE')
  if (from.stats?.type === FILETYPE.file) return
  // A link counts as a folder: under the name `.claude`, it would bring in settings from wherever it points.
  if (reach.holdsProtected(from.path) || reach.holdsProtected(to.path)) fail('ENOTCAPABLE')
  const pending = from.stats?.type === FILETYPE.directory ? [from.names] : []
  for (const names of pending) {
    walk({ ...start, names }, '.', false, (found) => {
      for (const { name, type } of disk.do('list', found)) {
        const path = pathOf({ folder: found.folder, name })
        const moved = to.path + path.slice(from.path.length)
        if (!reach.mayChange(path) || !reach.mayRead(path) || !reach.mayChange(moved)) fail('ENOTCAPABLE')
        if (type === FILETYPE.directory) pending.push([...names, name])
      }
    })
  }
}

/** The folders that the program holds go along with the one that it moved. */
function followMove({ descriptors }: Guest, from: Found, to: Found, { root }: Start): void {
  for (const open of descriptors.folders()) {
    const path = [open.root.path === '/' ? '' : open.root.path, ...open.names].join('/')
    if (!isInside(path, from.path)) continue
    open.root = root
    open.names = namesBelow(root, to.path + path.slice(from.path.length))
  }
}

const removal =
  (operation: 'rmdir' | 'unlink', right: number) =>
  ({ descriptors, memory }: Guest, fd: number, pathAt: number, length: number): void => {
    const folder = descriptors.folder(fd, right)
    walk(folder, memory.path(pathAt, length), false, (found) => {
      checkChange(folder, found)
      // Linux and macOS name this differently.
      if (operation === 'unlink' && found.stats?.type === FILETYPE.directory) fail('EISDIR')
      folder.disk.do(operation, found)
    })
  }

/** A link that a program left behind would lead other programs, which are in no sandbox, out of the folder. */
function noLinks({ descriptors }: Guest, fd: number): void {
  descriptors.folder(fd, 0)
  fail('ENOTCAPABLE')
}

export const NAME_CALLS = {
  fd_readdir(guest, fd, address, length, cookie, usedAt) {
    const open = guest.descriptors.folder(fd, RIGHT.readdir)
    const room = guest.memory.bytes(address, length)
    const listing = (cookie !== 0n && open.listing) || listingOf(guest, open)
    open.listing = listing
    let used = 0
    // The last entry may be cut. A full buffer is how the program knows to ask again.
    for (let next = Number(BigInt.asUintN(64, cookie)); used < length; ) {
      const entry = listing[next++]
      if (!entry) break
      used += direntOf(entry, next).copy(room, used)
    }
    guest.memory.setU32(usedAt, used)
  },

  path_create_directory(guest, fd, pathAt, length) {
    const folder = guest.descriptors.folder(fd, RIGHT.pathCreateDirectory)
    walk(folder, guest.memory.path(pathAt, length), false, (found) => {
      if (found.stats) fail('EEXIST')
      if (!folder.reach.mayMakeFolder(found.path)) fail('ENOTCAPABLE')
      guest.spendCreation()
      folder.disk.do('mkdir', found)
    })
  },

  path_remove_directory: removal('rmdir', RIGHT.pathRemoveDirectory),
  path_unlink_file: removal('unlink', RIGHT.pathUnlinkFile),

  path_rename(guest, fromFd, fromAt, fromLength, toFd, toAt, toLength) {
    const { descriptors, memory } = guest
    const source = descriptors.folder(fromFd, RIGHT.pathRenameSource)
    const target = descriptors.folder(toFd, RIGHT.pathRenameTarget)
    walk(source, memory.path(fromAt, fromLength), false, (from) =>
      walk(target, memory.path(toAt, toLength), false, (to) => {
        checkChange(source, from)
        checkChange(target, to)
        const { type } = from.stats ?? fail('ENOENT')
        if (to.wantsFolder && type !== FILETYPE.directory) fail('ENOTDIR')
        checkMove(source, from, to)
        source.disk.rename(from, to)
        followMove(guest, from, to, target)
      }),
    )
  },

  path_readlink(guest, fd, pathAt, length, address, room, usedAt) {
    const { descriptors, memory } = guest
    const folder = descriptors.folder(fd, RIGHT.pathReadlink)
    const target = walk(folder, memory.path(pathAt, length), false, (found) => {
      // A link's target is text that its maker chose.
      if (found.stats?.type === FILETYPE.symlink) guest.noteRead(found.folder.path)
      return folder.disk.do('readlink', found)
    })
    memory.setU32(usedAt, Buffer.from(target).copy(memory.bytes(address, room)))
  },

  path_link: noLinks,
  path_symlink: (guest, _targetAt, _targetLength, fd) => noLinks(guest, fd),
} satisfies Calls
