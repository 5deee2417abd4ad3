// Node has no openat(2). Each system gets the same effect in its own way, and any other system is refused.
import { closeSync, constants, existsSync, openSync, readlinkSync } from 'node:fs'
import { release } from 'node:os'
import { GloveboxError } from '../../../errors.ts'
import { Failure, fail } from '../abi.ts'
import type { Line } from '../protocol.ts'
import { identityOf, type OPERATIONS, type Operation, perform, statsOf } from './operations.ts'

const { O_DIRECTORY, O_NOFOLLOW } = constants
/** From Linux's asm-generic/fcntl.h. It needs no permission to list the folder, only to pass through. */
const O_PATH = 0o10000000
/** From XNU's bsd/sys/fcntl.h, since Darwin 20. open(2) then fails if any component is a symlink. */
const O_NOFOLLOW_ANY = 0x20000000

/** An open folder, and the real path by which it was reached. */
export interface Folder {
  fd: number
  path: string
}

/** One name in an open folder. It holds no slash and is never `..`. The folder itself is `.`. */
export interface Entry {
  folder: Folder
  name: string
}

export const pathOf = ({ folder: { path }, name }: Entry): string =>
  name === '.' ? path : `${path === '/' ? '' : path}/${name}`

type Rest<Name extends Operation> = Parameters<(typeof OPERATIONS)[Name]> extends [string, ...infer Tail] ? Tail : never

/** The file system, through calls of which none follows a symlink. */
export abstract class Disk {
  /** Fails unless `path` is real: no part of it a symlink. */
  abstract openRoot(path: string): number
  abstract openFolder(entry: Entry): number
  abstract open(entry: Entry, flags: number, mode?: number): number
  abstract rename(from: Entry, to: Entry): void
  protected abstract perform(operation: Operation, entry: Entry, args: unknown[]): unknown

  do<Name extends Exclude<Operation, 'rename'>>(operation: Name, entry: Entry, ...args: Rest<Name>) {
    return this.perform(operation, entry, args) as ReturnType<(typeof OPERATIONS)[Name]>
  }
}

const byDescriptor = ({ folder, name }: Entry): string => `/proc/self/fd/${folder.fd}/${name}`

/** `/proc/self/fd/N` leads to the open folder itself, whatever has become of its path. */
class LinuxDisk extends Disk {
  openRoot(path: string): number {
    const fd = openSync(path, O_PATH | O_DIRECTORY)
    if (readlinkSync(`/proc/self/fd/${fd}`) === path) return fd
    closeSync(fd)
    return fail('ELOOP')
  }

  openFolder(entry: Entry): number {
    return this.open(entry, O_PATH | O_DIRECTORY)
  }

  open(entry: Entry, flags: number, mode?: number): number {
    return openSync(byDescriptor(entry), flags | O_NOFOLLOW, mode)
  }

  rename(from: Entry, to: Entry): void {
    this.perform('rename', from, [byDescriptor(to)])
  }

  protected perform(operation: Operation, entry: Entry, args: unknown[]): unknown {
    return perform(operation, [byDescriptor(entry), ...args])
  }
}

/**
 * Opens by whole path, with no symlink allowed in it. No other call that Node offers has such a flag, so those go to
 * the clerk, a process that can make the folder its working folder.
 */
export class MacDisk extends Disk {
  readonly #line: Pick<Line, 'ask'>
  /** XNU's vn_open_auth refuses it together with O_NOFOLLOW, whose work it includes. */
  readonly #noLinks: number

  constructor(line: Pick<Line, 'ask'>, noLinks = O_NOFOLLOW_ANY) {
    super()
    this.#line = line
    this.#noLinks = noLinks
  }

  openRoot(path: string): number {
    return openSync(path, O_DIRECTORY | this.#noLinks)
  }

  openFolder(entry: Entry): number {
    return this.open(entry, O_DIRECTORY)
  }

  open(entry: Entry, flags: number, mode?: number): number {
    return openSync(pathOf(entry), flags | this.#noLinks, mode)
  }

  /** A process has one working folder. Programs take EXDEV as the sign to copy and delete instead. */
  rename(from: Entry, to: Entry): void {
    if (from.folder.path !== to.folder.path) fail('EXDEV')
    this.perform('rename', from, [`./${to.name}`])
  }

  protected perform(operation: Operation, { folder, name }: Entry, args: unknown[]): unknown {
    const identity = identityOf(statsOf(folder.fd))
    const answer = this.#line.ask('errand', { folder: folder.path, identity, operation, args: [`./${name}`, ...args] })
    if ('code' in answer) throw new Failure(answer.code)
    return answer.value
  }
}

export function chooseDisk(line: Line): Disk {
  if (process.platform === 'linux' && existsSync('/proc/self/fd')) return new LinuxDisk()
  // An older kernel would ignore the flag, and follow links.
  if (process.platform === 'darwin' && Number.parseInt(release(), 10) >= 20) return new MacDisk(line)
  throw new GloveboxError('ERR_SANDBOX_UNAVAILABLE', 'Folders cannot be granted safely on this system.', {
    hint: 'That takes Linux with /proc mounted, or macOS 11 or later.',
  })
}
