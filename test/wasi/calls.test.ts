import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { ALL_RIGHTS, type CallName, FDFLAG, OFLAG, RIGHT, SIGNATURES } from '../../src/sandbox/wasi/abi.ts'
import { MAX_DESCRIPTORS } from '../../src/sandbox/wasi/limits.ts'
import { tempDir } from '../support/temp.ts'
import { BUFFER, boundsOf, DISK_NAMES, MEMORY_BYTES, machine, OUT, reading, writing } from './machine.ts'

describe.each(DISK_NAMES)('files (%s)', (disk) => {
  function setUp(options = {}) {
    const dir = tempDir({ 'a.txt': '0123456789', 'sub/b.txt': 'b' })
    return { dir, at: (path: string) => join(dir, path), ...machine(boundsOf([writing(dir)]), { disk, ...options }) }
  }

  test('reads, seeks, and reads and writes at a position without moving', () => {
    const { open, read, call, memory, vector, at } = setUp()
    const fd = open('a.txt', { write: true })
    expect(read(fd, 3)).toBe('012')
    expect([call('fd_seek', fd, -2n, 2, OUT), read(fd), read(fd)]).toEqual(['ok', '89', ''])
    expect([call('fd_seek', fd, -11n, 1, OUT), call('fd_seek', fd, 0n, 3, OUT)]).toEqual(['EINVAL', 'EINVAL'])
    call('fd_pread', fd, ...vector(2), 4n, OUT)
    call('fd_pwrite', fd, ...vector(2), 0n, OUT)
    call('fd_tell', fd, OUT)
    expect([memory.readBigUInt64LE(OUT), readFileSync(at('a.txt'), 'utf8')]).toEqual([10n, '4523456789'])
    expect(call('fd_pwrite', fd, ...vector(2), -1n, OUT)).toBe('EINVAL')
  })

  test('appends, truncates, allocates and syncs', () => {
    const { open, write, call, cat, at } = setUp()
    const appending = open('a.txt', { write: true, flags: FDFLAG.append })
    write(appending, '!')
    expect([cat('a.txt'), call('fd_fdstat_set_flags', appending, 0)]).toEqual(['0123456789!', 'ENOTSUP'])
    const fd = open('a.txt', { write: true })
    call('fd_filestat_set_size', fd, 2n)
    call('fd_fdstat_set_flags', fd, FDFLAG.append)
    write(fd, '?')
    expect(cat('a.txt')).toBe('01?')
    call('fd_allocate', fd, 10n, 10n)
    call('fd_allocate', fd, 0n, 5n)
    expect(statSync(at('a.txt')).size).toBe(20)
    expect([call('fd_sync', fd), call('fd_datasync', 3), call('fd_sync', 1)]).toEqual(['ok', 'ok', 'EINVAL'])
    expect([call('fd_advise', fd, 0n, 1n, 1), call('fd_advise', fd, 0n, 1n, 6)]).toEqual(['ok', 'EINVAL'])
  })

  test.each<[string, object, string]>([
    ['none', {}, 'ENOENT'],
    ['', {}, 'ENOENT'],
    ['none/x', { how: OFLAG.create }, 'ENOENT'],
    ['a.txt', { how: OFLAG.create | OFLAG.exclusive }, 'EEXIST'],
    ['a.txt', { how: OFLAG.directory }, 'ENOTDIR'],
    ['a.txt/', {}, 'ENOTDIR'],
    ['a.txt/x', {}, 'ENOTDIR'],
    ['new/', { how: OFLAG.create }, 'EISDIR'],
    ['sub', { write: true }, 'EISDIR'],
    ['a\0b', {}, 'EINVAL'],
    ['x'.repeat(300), {}, 'ENAMETOOLONG'],
    ['./'.repeat(3000), {}, 'ENAMETOOLONG'],
    ['a.txt', { from: 1 }, 'ENOTDIR'],
    ['a.txt', { from: 9 }, 'EBADF'],
    ['link', { follow: 0 }, 'ELOOP'],
    ['loop', {}, 'ELOOP'],
    ['pipe', {}, 'ENOTCAPABLE'],
  ])('open %#', (path, options, errno) => {
    const { open, at } = setUp()
    symlinkSync('a.txt', at('link'))
    symlinkSync('loop', at('loop'))
    if (path === 'pipe') execFileSync('mkfifo', [at('pipe')])
    expect(open(path, options)).toBe(errno)
  })

  test('makes, moves and removes names', () => {
    const { call, open, cat, dir } = setUp()
    const held = open('sub')
    expect([
      call('path_create_directory', 3, 'new/'),
      call('path_create_directory', 3, 'new'),
      call('path_remove_directory', 3, 'sub'),
      call('path_remove_directory', 3, 'a.txt'),
      call('path_remove_directory', 3, '.'),
      call('path_unlink_file', 3, 'sub'),
      call('path_unlink_file', 3, 'a.txt/'),
      call('path_rename', 3, 'a.txt', 3, 'c.txt/'),
      call('path_rename', 3, 'a.txt', 3, 'c.txt'),
      call('path_rename', 3, 'sub', 3, 'new'),
      call('path_unlink_file', 3, 'c.txt'),
    ]).toEqual(['ok', 'EEXIST', 'ENOTEMPTY', 'ENOTDIR', 'EINVAL', 'EISDIR', 'ENOTDIR', 'ENOTDIR', 'ok', 'ok', 'ok'])
    expect([readdirSync(dir), cat('b.txt', held)]).toEqual([['new'], 'b'])
    const across = disk === 'native' && process.platform === 'linux' ? 'ok' : 'EXDEV'
    expect(call('path_rename', held, 'b.txt', 3, 'b.txt')).toBe(across)
  })

  test('a listing read in small pieces has each name once, even while names are removed', () => {
    const names = Array.from({ length: 200 }, (_, n) => `fïle-${n}`)
    const dir = tempDir(Object.fromEntries(names.map((name) => [name, ''])))
    const { list, call, memory } = machine(boundsOf([writing(dir)]), { disk })
    const all = list(3, 50)
    expect(all.toSorted()).toEqual(['.', '..', ...names].sort())
    call('path_unlink_file', 3, all[2]!)
    call('fd_readdir', 3, BUFFER, 100, 3n, OUT)
    expect(memory.toString('utf8', BUFFER + 24, BUFFER + 24 + memory.readUInt32LE(BUFFER + 16))).toBe(all[3])
    expect(list(3)).toHaveLength(201)
  })

  test('reports and sets times, and reads links', () => {
    const { call, memory, at, open, result } = setUp()
    symlinkSync('a.txt', at('link'))
    const time = 1_700_000_000_123_456_000n
    expect(call('path_filestat_set_times', 3, 1, 'link', time, time, 1 | 4)).toBe('ok')
    expect(call('fd_filestat_set_times', open('a.txt'), 0n, time + 1000n, 4)).toBe('ok')
    call('path_filestat_get', 3, 1, 'link', OUT)
    const field = (index: number) => memory.readBigUInt64LE(8 * index)
    expect([1, 2, 4].map(field)).toEqual([statSync(at('a.txt'), { bigint: true }).ino, 4n, 10n])
    expect([field(5) / 1000n, field(6) / 1000n]).toEqual([time / 1000n, time / 1000n + 1n])
    call('path_filestat_get', 3, 0, 'link', OUT)
    expect(field(2)).toBe(7n)
    expect(call('path_filestat_set_times', 3, 1, 'a.txt', 0n, 0n, 4 | 8)).toBe('EINVAL')
    expect([call('path_readlink', 3, 'link', BUFFER, 3, OUT), result()]).toEqual(['ok', 3])
    expect(call('path_readlink', 3, 'a.txt', BUFFER, 9, OUT)).toBe('EINVAL')
  })

  test('rights only ever shrink', () => {
    const { call, open, write, save, cat, at } = setUp()
    const fd = open('a.txt')
    expect([write(fd, 'x'), call('fd_filestat_set_size', fd, 0n)]).toEqual(['EBADF', 'ENOTCAPABLE'])
    expect(call('fd_fdstat_set_rights', fd, BigInt(RIGHT.write), 0n)).toBe('ENOTCAPABLE')
    expect(call('fd_fdstat_set_rights', 3, BigInt(RIGHT.pathOpen), BigInt(RIGHT.read))).toBe('ok')
    expect([save('a.txt', 'x'), open('a.txt', { write: true })]).toEqual(['ENOTCAPABLE', 'ENOTCAPABLE'])
    expect([cat('a.txt'), existsSync(at('a.txt'))]).toEqual(['0123456789', true])
  })

  test('descriptors are capped, reused and renumbered', () => {
    const { call, open, read, at } = setUp()
    for (let fd = 4; fd < MAX_DESCRIPTORS; fd++) expect(open('a.txt')).toBe(fd)
    expect([open('new', { how: OFLAG.create }), existsSync(at('new'))]).toEqual(['EMFILE', false])
    expect([call('fd_renumber', 9, 0), read(0, 2), read(9), open('sub/b.txt')]).toEqual(['ok', '01', 'EBADF', 9])
    expect([call('fd_renumber', 9, 999), call('fd_close', 9), call('fd_close', 9)]).toEqual(['EBADF', 'ok', 'EBADF'])
  })

  test.each<[string, (m: ReturnType<typeof setUp>, fd: number) => unknown]>([
    ['writes', (m, fd) => [m.write(fd, 'x'.repeat(10)), m.write(fd, 'x'.repeat(91))]],
    ['a hole', (m, fd) => m.call('fd_pwrite', fd, ...m.vector(1), 1n << 40n, OUT)],
    ['a new size', (m, fd) => m.call('fd_filestat_set_size', fd, 111n)],
    ['an allocation', (m, fd) => m.call('fd_allocate', fd, 0n, 1n << 40n)],
  ])('the limit on writing stops %s before the disk is touched', (_, act) => {
    const m = setUp({ limits: { writeBytes: 100 } })
    expect(() => act(m, m.open('a.txt', { write: true }))).toThrow(/limit of 100 bytes/)
    expect(statSync(m.at('a.txt')).size).toBe(10)
  })
})

describe('the rest', () => {
  const setUp = (options = {}) => machine(boundsOf([{ ...reading(tempDir({ a: 'abc' })), name: 'data' }]), options)

  test('there are arguments and one folder, but no environment, sockets or signals', () => {
    const { call, memory, result } = setUp()
    call('args_sizes_get', OUT, 4)
    expect([result(), memory.readUInt32LE(4)]).toEqual([2, 10])
    call('args_get', OUT, BUFFER)
    expect([memory.readUInt32LE(4), memory.toString('utf8', BUFFER, BUFFER + 10)]).toEqual([BUFFER + 7, 'a.wasm\0é\0'])
    call('environ_sizes_get', OUT, 4)
    expect(memory.readBigUInt64LE(OUT)).toBe(0n)
    expect([2, 3, 4].map((fd) => call('fd_prestat_get', fd, OUT))).toEqual(['EBADF', 'ok', 'EBADF'])
    expect([call('fd_prestat_dir_name', 3, OUT, 3), call('fd_prestat_dir_name', 3, OUT, 4)]).toEqual([
      'ENAMETOOLONG',
      'ok',
    ])
    expect(memory.toString('utf8', 0, 4)).toBe('data')
    expect([call('sock_accept', 3, 0, OUT), call('sock_shutdown', 9, 0)]).toEqual(['ENOTSOCK', 'EBADF'])
    expect([call('proc_raise', 9), call('fd_seek', 0, 0n, 0, OUT)]).toEqual(['ENOSYS', 'ESPIPE'])
  })

  test('poll sleeps, and reports each subscription by itself', () => {
    const { call, memory, result, open } = setUp({ stdin: 'hello' })
    function poll(...subscriptions: [type: number, id: number, nanoseconds?: bigint][]) {
      for (const [index, [type, id, nanoseconds = 0n]] of subscriptions.entries()) {
        const at = BUFFER + 48 * index
        memory.fill(0, at, at + 48).writeUInt32LE(index, at)
        memory.writeUInt8(type, at + 8)
        memory.writeUInt32LE(id, at + 16)
        memory.writeBigUInt64LE(nanoseconds, at + 24)
      }
      expect(call('poll_oneoff', BUFFER, 4096, subscriptions.length, OUT)).toBe('ok')
      const event = (at: number) => [memory.readUInt32LE(at), memory.readUInt16LE(at + 8), memory.readUInt32LE(at + 16)]
      return Array.from({ length: result() }, (_, index) => event(4096 + 32 * index))
    }
    const hour = 3_600_000_000_000n
    const start = performance.now()
    expect(poll([0, 1, hour], [0, 1, 20_000_000n])).toEqual([[1, 0, 0]])
    expect(performance.now() - start).toBeGreaterThanOrEqual(20)
    expect(poll([0, 1, hour], [1, 0], [1, open('a')], [1, 99], [2, 1]).join(' ')).toBe('1,0,5 2,0,3 3,8,0 4,0,0')
    expect(call('poll_oneoff', BUFFER, 4096, 0, OUT)).toBe('EINVAL')
  })

  test('a length beyond the memory is a fault, and loses no input', () => {
    const { call, vector, read, guest } = setUp({ stdin: 'hello' })
    expect([
      call('fd_write', 1, ...vector(0xffff_ffff), OUT),
      call('fd_write', 1, 512, -1, OUT),
      call('fd_read', 0, ...vector(5), MEMORY_BYTES - 3),
      call('random_get', -1, 2),
      call('fd_readdir', 3, BUFFER, -1, 0n, OUT),
    ]).toEqual(Array(5).fill('EFAULT'))
    expect([read(0), guest.stdout.taken().length]).toEqual(['hello', 0])
  })

  test('each of the 46 calls answers any numbers with an errno', () => {
    const names = Object.keys(SIGNATURES) as CallName[]
    expect(names).toHaveLength(46)
    const dir = tempDir({ a: 'abc' })
    const number = fc.oneof(fc.nat(6), fc.constantFrom(-1, -8, 2 ** 31 - 1, MEMORY_BYTES, MEMORY_BYTES - 3, 512))
    const big = fc.constantFrom(0n, 1n, -1n, 2n ** 63n - 1n, -(2n ** 63n), BigInt(ALL_RIGHTS))
    for (const name of names.filter((it) => it !== 'proc_exit')) {
      const { call, open, memory } = machine(boundsOf([reading(dir)]))
      open('a')
      const args = fc.tuple<(number | bigint)[]>(...[...SIGNATURES[name]].map((type) => (type === 'i' ? number : big)))
      fc.assert(
        fc.property(args, (given) => {
          memory.fill(0, 0, 2048)
          expect(call(name, ...given)).toMatch(/^(ok|E[A-Z]+)$/)
        }),
      )
    }
  })
})
