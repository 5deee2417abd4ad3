import { constants } from 'node:fs'
import { onTestFinished } from 'vitest'
import { ALL_RIGHTS, type CallName, ERRNO, RIGHT } from '../../src/sandbox/wasi/abi.ts'
import { chooseDisk, MacDisk } from '../../src/sandbox/wasi/files/disk.ts'
import { runErrand } from '../../src/sandbox/wasi/files/operations.ts'
import type { Bounds, Grant } from '../../src/sandbox/wasi/files/reach.ts'
import { Guest } from '../../src/sandbox/wasi/guest.ts'
import { dispatch } from '../../src/sandbox/wasi/host.ts'
import { limitsOf, type SomeLimits } from '../../src/sandbox/wasi/limits.ts'
import { tempDir } from '../support/temp.ts'

const line: any = { ask: (_name: string, errand: any) => runErrand(errand) }

/** On Linux, the way for macOS runs too, with O_NOFOLLOW standing in for O_NOFOLLOW_ANY. */
export const DISKS = {
  native: () => chooseDisk(line),
  clerk: () => new MacDisk(line, process.platform === 'darwin' ? undefined : constants.O_NOFOLLOW),
}
export const DISK_NAMES = Object.keys(DISKS) as (keyof typeof DISKS)[]

export const reading = (path: string): Grant => ({ path, writable: false })
export const writing = (path: string): Grant => ({ path, writable: true })

export function boundsOf(folders: Grant[], home = tempDir()): Bounds {
  const workspace = folders.map(({ path }) => path)
  const places = { workspace, cwd: '/', userHome: '/home/user', guard: [home], scratch: [], external: [], outbound: [] }
  return { folders, home, places }
}

export const MEMORY_BYTES = 65_536
/** Where results go, and where strings are put. */
export const [OUT, BUFFER, TEXT] = [0, 1024, 32_768]

const NAMES = Object.fromEntries([[0, 'ok'], ...Object.entries(ERRNO).map(([name, errno]) => [errno, name])])

interface Options {
  disk?: keyof typeof DISKS
  limits?: SomeLimits
  stdin?: string
  /** Called before each use of the disk. */
  meddle?: () => void
}

/** The host's calls, made as a program would make them. A string argument becomes an address and a length. */
export function machine(bounds: Bounds, { disk = 'native', limits, stdin = '', meddle }: Options = {}) {
  const job = { module: undefined, argv: ['a.wasm', 'é'], stdin: Buffer.from(stdin), bounds, limits: limitsOf(limits) }
  const guest = new Guest(job, line)
  onTestFinished(() => guest.close())
  const get =
    (real: any, name: string | symbol) =>
    (...args: unknown[]) => {
      meddle?.()
      return real[name](...args)
    }
  guest.grant(bounds, new Proxy(DISKS[disk](), { get }))
  guest.memory.exported = { buffer: new ArrayBuffer(MEMORY_BYTES) }
  const memory = guest.memory.bytes(0, MEMORY_BYTES)

  function call(name: CallName, ...args: (number | bigint | string)[]): string {
    let at = TEXT
    const flat = args.flatMap((arg) => {
      if (typeof arg !== 'string') return [arg]
      const length = memory.write(arg, at)
      at += length
      return [at - length, length]
    })
    return NAMES[dispatch(guest, name, flat)]
  }

  const result = () => memory.readUInt32LE(OUT)

  function vector(length: number) {
    memory.writeUInt32LE(BUFFER, 512)
    memory.writeUInt32LE(length, 516)
    return [512, 1] as const
  }

  /** A descriptor, or the name of the errno. */
  function open(path: string, { from = 3, how = 0, write = false, follow = 1, flags = 0 } = {}): any {
    const rights = BigInt(write ? ALL_RIGHTS : ALL_RIGHTS & ~RIGHT.write)
    const errno = call('path_open', from, follow, path, how, rights, BigInt(ALL_RIGHTS), flags, OUT)
    return errno === 'ok' ? result() : errno
  }

  function read(fd: number, length = 1000) {
    const errno = call('fd_read', fd, ...vector(length), OUT)
    return errno === 'ok' ? memory.toString('utf8', BUFFER, BUFFER + result()) : errno
  }

  const write = (fd: number, text: string) => call('fd_write', fd, ...vector(memory.write(text, BUFFER)), OUT)

  function withFile(fd: number | string, use: (fd: number) => string) {
    if (typeof fd === 'string') return fd
    const outcome = use(fd)
    call('fd_close', fd)
    return outcome
  }

  function list(fd: number, room = 4096) {
    const names: string[] = []
    for (let [cookie, used] = [0n, room]; used === room; ) {
      if (call('fd_readdir', fd, BUFFER, room, cookie, OUT) !== 'ok') return names
      used = result()
      for (let at = BUFFER; at + 24 <= BUFFER + used; ) {
        const end = at + 24 + memory.readUInt32LE(at + 16)
        if (end > BUFFER + used) break
        names.push(memory.toString('utf8', at + 24, end))
        cookie = memory.readBigUInt64LE(at)
        at = end
      }
    }
    return names
  }

  return {
    ...{ guest, memory, call, result, vector, open, read, write, list },
    cat: (path: string, from = 3) => withFile(open(path, { from }), read),
    save: (path: string, text: string, from = 3) =>
      withFile(open(path, { from, how: 1 | 8, write: true }), (fd) => write(fd, text)),
  }
}
