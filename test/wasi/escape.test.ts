import { once } from 'node:events'
import { linkSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { Worker } from 'node:worker_threads'
import { describe, expect, onTestFinished, test } from 'vitest'
import { Clerk } from '../../src/sandbox/wasi/files/clerk.ts'
import { identityOf } from '../../src/sandbox/wasi/files/operations.ts'
import { tempDir } from '../support/temp.ts'
import { boundsOf, DISK_NAMES, machine, OUT, reading, writing } from './machine.ts'

const REFUSED = 'ENOTCAPABLE'

/** Every name below a folder, with its content and time. */
const snapshot = (dir: string) =>
  ['', ...readdirSync(dir, { recursive: true, encoding: 'utf8' })].sort().map((name) => {
    const stats = statSync(join(dir, name))
    return [name, stats.mtimeMs, stats.isFile() && readFileSync(join(dir, name), 'utf8')]
  })

const namingChanges = (m: ReturnType<typeof machine>, path: string) => [
  m.call('path_filestat_set_times', 3, 1, path, 0n, 0n, 1 | 4),
  m.call('path_create_directory', 3, `${path}.dir`),
  m.call('path_remove_directory', 3, `${path}.empty`),
  m.call('path_rename', 3, path, 3, `${path}.moved`),
  m.call('path_unlink_file', 3, path),
]

/** Each call that can change something, tried on one file's path. */
const changes = (m: ReturnType<typeof machine>, path: string) => [
  m.save(path, 'changed'),
  m.save(`${path}.new`, 'made'),
  ...namingChanges(m, path),
]

function setUp() {
  const top = tempDir({ 'in/file': 'inside', 'in/sub/file': 'inside', 'out/file': 'secret', 'in-too/file': 'secret' })
  return { at: (path: string) => join(top, path), inside: join(top, 'in'), outside: join(top, 'out') }
}

describe.each(DISK_NAMES)('%s', (disk) => {
  test('every way out is refused, for reading and for writing', () => {
    const { at, inside, outside } = setUp()
    symlinkSync('../out', at('in/up'))
    symlinkSync(outside, at('in/absolute'))
    symlinkSync('up', at('in/chain'))
    symlinkSync('../in-too', at('in/sibling'))
    symlinkSync('..', at('in/sub/parent'))
    const before = snapshot(outside)
    const m = machine(boundsOf([writing(inside)]), { disk })
    for (const folder of [
      '../out',
      'sub/../../out',
      outside,
      'up',
      'absolute',
      'chain',
      'sibling',
      'sub/parent/../out',
      '../in',
    ]) {
      const path = `${folder}/file`
      const reads = [m.cat(path), m.open(folder), m.call('path_filestat_get', 3, 1, path, OUT)]
      expect(new Set([...reads, ...changes(m, path)]), folder).toEqual(new Set([REFUSED]))
      expect([m.call('path_rename', 3, 'file', 3, path), m.call('path_rename', 3, path, 3, 'x')]).toEqual([
        REFUSED,
        REFUSED,
      ])
    }
    symlinkSync('../out/file', at('in/leaf'))
    symlinkSync('../out/absent', at('in/dangling'))
    expect([m.cat('leaf'), m.save('leaf', 'x'), m.save('dangling', 'x')]).toEqual([REFUSED, REFUSED, REFUSED])
    expect(m.cat('../file', m.open('sub'))).toBe(REFUSED)
    expect([m.call('path_symlink', 'file', 3, 'x'), m.call('path_link', 3, 0, 'file', 3, 'x')]).toEqual([
      REFUSED,
      REFUSED,
    ])
    expect(m.call('path_unlink_file', 3, 'leaf')).toBe('ok')
    expect(snapshot(outside)).toEqual(before)
  })

  test('links that stay inside work', () => {
    const { at, inside } = setUp()
    symlinkSync('../file', at('in/sub/relative'))
    symlinkSync(at('in/sub'), at('in/absolute'))
    symlinkSync('../in/file', at('in/around'))
    symlinkSync('sub/later', at('in/dangling'))
    const { cat, save } = machine(boundsOf([writing(inside)]), { disk })
    for (const path of ['sub/relative', 'absolute/relative', 'around', 'absolute/../file'])
      expect(cat(path)).toBe('inside')
    expect([save('dangling', 'made'), cat('sub/later')]).toEqual(['ok', 'made'])
  })

  test('a folder that is moved out is out of reach, and a grant is never a link', () => {
    const { at, inside } = setUp()
    const { open, cat } = machine(boundsOf([writing(inside)]), { disk })
    const held = open('sub')
    renameSync(at('in/sub'), at('out/sub'))
    symlinkSync('../out/sub', at('in/sub'))
    expect(cat('file', held)).toBe(REFUSED)
    expect(() => machine(boundsOf([reading(at('in/sub'))]), { disk })).toThrow(/cannot be granted/)
  })

  test('a hard link can be read and replaced, but not written through', () => {
    const { at, inside, outside } = setUp()
    linkSync(at('out/file'), at('in/hard'))
    const before = snapshot(outside)
    const { cat, save, call, open } = machine(boundsOf([writing(inside)]), { disk })
    expect([cat('hard'), save('hard', 'x')]).toEqual(['secret', REFUSED])
    expect(call('path_filestat_set_times', 3, 0, 'hard', 0n, 0n, 4)).toBe(REFUSED)
    expect(call('fd_filestat_set_times', open('hard'), 0n, 0n, 4)).toBe(REFUSED)
    expect([call('path_rename', 3, 'file', 3, 'hard'), cat('hard')]).toEqual(['ok', 'inside'])
    expect(snapshot(outside)).toEqual(before)
  })

  test('a read-only folder stays so, alone or inside a writable one', () => {
    const top = tempDir({ 'a/locked/file': 'kept', 'a/locked/open/file': 'old' })
    const locked = join(top, 'a/locked')
    symlinkSync('a/locked', join(top, 'alias'))
    const before = snapshot(locked)
    expect(new Set(changes(machine(boundsOf([reading(locked)]), { disk }), 'file'))).toEqual(new Set([REFUSED]))
    const m = machine(boundsOf([writing(top), reading(locked), writing(join(locked, 'open'))]), { disk })
    expect(new Set([...changes(m, 'a/locked/file'), ...changes(m, 'alias/file')])).toEqual(new Set([REFUSED]))
    expect([m.call('path_rename', 3, 'a', 3, 'b'), m.call('path_rename', 3, 'a/locked', 3, 'a/b')]).toEqual([
      REFUSED,
      REFUSED,
    ])
    expect(snapshot(locked)).toEqual(before)
    expect([m.cat('alias/file'), m.save('open/file', 'new', 4), m.save('a/file', 'new')]).toEqual(['kept', 'ok', 'ok'])
  })

  test('leave to change a folder is none for the outbox, steering files or credentials in it', () => {
    const top = tempDir({ 'work/outbox/a': '', 'work/.env': 'secret', 'work/plain/hooks/a': '', 'other/a': 'other' })
    const bounds = { ...boundsOf([writing(top)]), judged: [writing(join(top, 'work'))] }
    const m = machine({ ...bounds, places: { ...bounds.places, outbound: [join(top, 'work/outbox')] } }, { disk })
    expect(
      new Set([
        ...['work/outbox/b', 'work/AGENTS.md', 'other/a', 'beside'].map((path) => m.save(path, 'x')),
        ...['work/.env', 'other/a'].map((path) => m.cat(path)),
        m.call('path_rename', 3, 'work/.env', 3, 'work/env'),
        m.call('path_rename', 3, 'work/plain', 3, 'work/.git'),
      ]),
    ).toEqual(new Set([REFUSED]))
    expect([m.save('work/new', 'x'), m.list(3)]).toEqual(['ok', ['.', '..', 'work']])
  })

  test("the guard's home is not there, and its other files cannot be changed", () => {
    const top = tempDir({
      'a/home/key': 'key',
      '.glovebox/key': 'key',
      'p/.claude/settings.json': '{}',
      'x/settings.json': '',
    })
    const home = join(top, 'a/home')
    symlinkSync('a/home', join(top, 'alias'))
    linkSync(join(home, 'key'), join(top, 'hard'))
    const m = machine(boundsOf([writing(top)], home), { disk })
    expect(
      new Set([
        ...['a/home/key', 'a/HOME/key', 'alias/key', 'hard', '.glovebox/key'].map((path) => m.cat(path)),
        ...changes(m, 'a/home/key'),
        ...['glovebox.json', 'p/.claude/settings.json'].map((path) => m.save(path, 'x')),
        ...['a b', 'x .claude', 'alias .claude', 'p q', 'hard glovebox.json'].map((pair) => {
          const [from, to] = pair.split(' ')
          return m.call('path_rename', 3, from!, 3, to!)
        }),
      ]),
    ).toEqual(new Set([REFUSED]))
    expect(m.list(m.open('a'))).toEqual(['.', '..'])
    for (const path of [home, '/proc'])
      expect(() => machine(boundsOf([reading(path)], home))).toThrow(/cannot be granted/)
  })

  // Opening in the way for macOS is free of races only where O_NOFOLLOW_ANY exists.
  const opens = disk === 'native' || process.platform === 'darwin'

  /** `in/dir` and `in/leaf` each have a link to the outside ready to take their place. */
  function racetrack() {
    const top = tempDir({ 'in/dir/file': 'inside', 'in/leaf': 'inside', 'out/file': 'secret' })
    mkdirSync(join(top, 'out/file.empty'))
    symlinkSync('../out', join(top, 'in/dir.link'))
    symlinkSync('../out/file', join(top, 'in/leaf.link'))
    return { inside: join(top, 'in'), outside: join(top, 'out') }
  }

  function attempts(m: ReturnType<typeof machine>): string[] {
    const using = (fd: any, use: () => string) => (typeof fd === 'string' ? [fd] : [use(), m.call('fd_close', fd)])
    const dir = m.open('dir')
    const listed = using(dir, () => m.list(dir).join().replace('file.empty', 'secret'))
    if (!opens) return [...listed, ...namingChanges(m, 'dir/file')]
    const leaf = m.open('leaf', { write: true })
    const leafSeen = using(leaf, () => m.read(leaf) + m.write(leaf, '.'))
    return [...listed, ...leafSeen, m.cat('dir/file'), ...changes(m, 'dir/file')]
  }

  test('a swap for a link, between any two steps of any call, lets nothing out', () => {
    for (let step = 1, steps = 1; step <= steps; step++) {
      const { inside, outside } = racetrack()
      const before = snapshot(outside)
      let taken = -1
      function meddle() {
        if (++taken !== step) return
        for (const name of ['dir', 'leaf'].map((it) => join(inside, it))) {
          renameSync(name, `${name}.real`)
          renameSync(`${name}.link`, name)
        }
      }
      expect(attempts(machine(boundsOf([writing(inside)]), { disk, meddle })).join()).not.toContain('secret')
      expect(snapshot(outside)).toEqual(before)
      expect(taken).toBeGreaterThan(10)
      steps = taken + 1
    }
  })

  test('nor does another thread that swaps without pause', async () => {
    const { inside, outside } = racetrack()
    const swapper = new Worker(
      `const { renameSync } = require('node:fs'), { workerData: dir, parentPort } = require('node:worker_threads')
       parentPort.postMessage('started')
       for (;;) for (const [from, to] of [['', '.real'], ['.link', ''], ['', '.link'], ['.real', '']])
         for (const name of ['/dir', '/leaf']) renameSync(dir + name + from, dir + name + to)`,
      { eval: true, workerData: inside },
    )
    onTestFinished(async () => void (await swapper.terminate()))
    await once(swapper, 'message')
    const before = snapshot(outside)
    const m = machine(boundsOf([writing(inside)]), { disk })
    const seen = new Set<string>()
    const metBoth = () => seen.has('ok') && seen.has(REFUSED)
    for (let round = 0; round < 500 || (round < 9000 && !metBoth()); round++) for (const it of attempts(m)) seen.add(it)
    expect([metBoth(), [...seen].join().includes('secret')]).toEqual([true, false])
    expect(snapshot(outside)).toEqual(before)
  })
})

test('the clerk works in the folder that was opened, and in no other', async () => {
  const { inside, outside } = setUp()
  const clerk = new Clerk()
  onTestFinished(() => clerk.dismiss())
  const identity = identityOf(statSync(inside, { bigint: true }))
  const errand = (folder: string) => clerk.run({ folder, identity, operation: 'stat', args: ['./file'] })
  expect([await errand(inside), await errand(outside)]).toMatchObject([{ value: { size: 6n } }, { code: REFUSED }])
})
