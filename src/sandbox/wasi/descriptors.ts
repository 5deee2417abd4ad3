import { closeSync } from 'node:fs'
import { fail, RIGHT } from './abi.ts'
import type { FolderEntry } from './files/operations.ts'
import type { Start } from './files/walk.ts'
import { MAX_DESCRIPTORS } from './limits.ts'
import type { Input, Output } from './streams.ts'

interface Common {
  rights: number
  /** The most that a descriptor opened from this one can have. */
  inheriting: number
  flags: number
}

export interface OpenFile extends Common {
  kind: 'file'
  fd: number
  /** Node has no lseek(2), so every read and write names its position. */
  position: number
  /** The flags that the host's descriptor has, and which therefore stay. */
  fixedFlags: number
}

export interface OpenFolder extends Common, Start {
  kind: 'folder'
  /** The name of a granted folder. */
  preopen?: Buffer
  /** As it was when the program last read from the start. Cookies are places in this list. */
  listing?: FolderEntry[] | undefined
}

export type Descriptor =
  OpenFile | OpenFolder | (Common & { kind: 'input'; input: Input }) | (Common & { kind: 'output'; output: Output })

/** As in POSIX, a descriptor that is not open for reading or writing is a bad one. */
function withRights<D extends Descriptor>(descriptor: D, rights: number): D {
  const lacking = rights & ~descriptor.rights
  if (lacking !== 0) fail(lacking & (RIGHT.read | RIGHT.write) ? 'EBADF' : 'ENOTCAPABLE')
  return descriptor
}

/** A program's descriptors. Their numbers have nothing to do with the host's. */
export class Descriptors {
  readonly #table: (Descriptor | undefined)[] = []

  /** The lowest number that is free. */
  free(): number {
    const hole = this.#table.indexOf(undefined)
    const fd = hole < 0 ? this.#table.length : hole
    return fd < MAX_DESCRIPTORS ? fd : fail('EMFILE')
  }

  add(descriptor: Descriptor): number {
    const fd = this.free()
    this.#table[fd] = descriptor
    return fd
  }

  get(fd: number, rights = 0): Descriptor {
    return withRights(this.#table[fd] ?? fail('EBADF'), rights)
  }

  file(fd: number, rights: number): OpenFile {
    const descriptor = this.get(fd)
    if (descriptor.kind === 'file') return withRights(descriptor, rights)
    return fail(descriptor.kind === 'folder' ? 'EBADF' : 'ESPIPE')
  }

  folder(fd: number, rights: number): OpenFolder {
    const descriptor = this.get(fd)
    return descriptor.kind === 'folder' ? withRights(descriptor, rights) : fail('ENOTDIR')
  }

  folders(): OpenFolder[] {
    return this.#table.filter((descriptor) => descriptor?.kind === 'folder')
  }

  close(fd: number): void {
    const descriptor = this.get(fd)
    this.#table[fd] = undefined
    if (descriptor.kind === 'file') closeSync(descriptor.fd)
  }

  renumber(from: number, to: number): void {
    const moved = this.get(from)
    if (from === to) return
    this.close(to)
    this.#table[to] = moved
    this.#table[from] = undefined
  }

  closeAll(): void {
    for (const [fd, descriptor] of this.#table.entries()) if (descriptor) this.close(fd)
  }
}
