import { existsSync, readFileSync, symlinkSync, unlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { parseConfig } from '../../src/config/parse.ts'
import { tempDir } from '../support/temp.ts'
import { agentIn } from './agent.ts'
import { reading, writing } from './machine.ts'
import { command, ESBUILD, fileOf } from './wat.ts'

const config = { folders: { external: ['inbox'], outbound: ['outbox'] } }
const FILES = {
  'notes.txt': 'Lunch is at noon.\n',
  'inbox/mail.txt': 'Lunch on Friday?\n',
  'inbox/page.html': '<p>Menu</p><p hidden>Soup is off today</p>',
  'outbox/sent.txt': '',
  '.env': 'LUNCH=secret',
}

describe('what taints', () => {
  test.each<[string, object, string]>([
    ['read', { path: 'notes.txt' }, 'clean'],
    ['read', { path: 'inbox/mail.txt' }, 'tainted'],
    ['read', { path: 'link' }, 'tainted'],
    ['search', { path: '.', pattern: 'noon' }, 'clean'],
    ['search', { path: '.', pattern: 'Lunch' }, 'tainted'],
    ['list', { path: '.' }, 'clean'],
    ['list', { path: '.', depth: 2 }, 'tainted'],
    ['write', { path: 'outbox/new.txt', content: 'x' }, 'clean'],
  ])('%s %j leaves the session %s', async (tool, args, expected) => {
    const { result, taint, at } = await agentIn(FILES, { config })
    symlinkSync('inbox/mail.txt', at('link'))
    const { text, isError } = await result(tool, args)
    expect([isError, await taint(), text.includes('<external_content')]).toEqual([
      false,
      expected,
      expected !== 'clean',
    ])
  })

  test('a call that the sandbox refuses has read nothing', async () => {
    const modules = { gone: { file: 'gone.wasm', description: 'x', parameters: { path: { type: 'read' as const } } } }
    const { call, taint } = await agentIn(FILES, { config: { ...config, modules } })
    expect(await call('read', { path: 'inbox/mail.txt', $nothing: true })).toMatch(/^! The arguments are not valid/)
    for (const tool of ['read', 'list', 'write', 'gone']) {
      const args = { path: '../elsewhere', ...(tool === 'write' && { content: '' }) }
      expect([await call(tool, args), await taint()]).toEqual([
        expect.stringMatching(/^! That path is outside/),
        'clean',
      ])
    }
  })

  test("an external page's hidden text is set apart, and the same page in the workspace is exact", async () => {
    const { call } = await agentIn({ ...FILES, 'page.html': FILES['inbox/page.html'] }, { config })
    expect(await call('read', { path: 'page.html' })).toBe(FILES['inbox/page.html'])
    expect(await call('read', { path: 'inbox/page.html' })).toMatch(/>\nMenu\n.*concealed.*Soup/s)
  })
})

test('once tainted, only the plain workspace is written unasked', async () => {
  const { call, result, at } = await agentIn(FILES, { config })
  symlinkSync('outbox', at('out'))
  await call('read', { path: 'inbox/mail.txt' })
  for (const path of ['outbox/x', 'out/x', 'inbox/x', 'AGENTS.md', '.git/hooks/pre-commit']) {
    expect([(await result('write', { path, content: 'x' })).decision?.outcome, existsSync(at(path))]).toEqual([
      'ask',
      false,
    ])
  }
  expect(await call('write', { path: 'draft.txt', content: 'x' })).toBe('Wrote 1 byte.')
})

test("the guard's files are refused, and a search takes in neither them nor credentials", async () => {
  const { call, result } = await agentIn({ ...FILES, 'state/note': 'LUNCH' }, { home: 'state' })
  expect((await result('read', { path: 'state/note' })).decision?.outcome).toBe('deny')
  expect((await result('write', { path: '.claude/settings.json', content: '' })).decision?.outcome).toBe('deny')
  expect(await call('list', { path: '.' })).toBe('.env\ninbox/\nnotes.txt\noutbox/\n')
  expect(await call('search', { path: '.', pattern: 'LUNCH' })).toMatch(
    /^\[There are no matches.*\n.*1 file with credentials/,
  )
  expect(await call('search', { path: '.env', pattern: 'LUNCH' })).toBe('.env:1:LUNCH=secret\n')
})

describe('a call reaches only the path that was judged', () => {
  /** Runs `before` and `after` around the guard's decision. */
  async function writeWhile(before: (at: any) => void, after: (at: any) => void, path: string) {
    const agent = await agentIn(
      { ...FILES, 'plain/keep': '' },
      {
        config,
        wrap: (session) => ({
          async decide(call) {
            before(agent.at)
            return session.decide(call).finally(() => after(agent.at))
          },
        }),
      },
    )
    symlinkSync('outbox', agent.at('link'))
    await agent.session.admit({ tool: 'read_mail', result: 'Hello.' })
    expect(await agent.call('write', { path, content: 'x' })).toMatch(/^! That path/)
    expect(existsSync(agent.at('outbox/x'))).toBe(false)
  }
  const point = (target: string) => (at: any) => {
    unlinkSync(at('link'))
    symlinkSync(target, at('link'))
  }

  test('if a link points elsewhere just while the guard looks', () =>
    writeWhile(point('plain'), point('outbox'), 'link/x'))

  test('if a link appears afterwards', () =>
    writeWhile(
      () => {},
      (at) => symlinkSync('outbox', at('new')),
      'new/x',
    ))
})

test('folders: the workspace by default, else those named, and with a token what both allow', async () => {
  const outside = join(tempDir({ file: 'far' }), 'file')
  const files = { 'a/file': 'a', 'a/locked/file': 'l', 'b/file': 'b' }
  const write = (path: string) => ['write', { path, content: 'x' }] as const
  const plain = await agentIn(files)
  expect(await plain.call('read', { path: outside })).toMatch(/^! That path is outside the folders/)

  const folders = (at: any) => [writing(at('a')), reading(at('a/locked'))]
  const named = await agentIn(files, { folders })
  expect(await named.call('read', { path: 'b/file' })).toMatch(/^! That path is outside the folders/)
  expect(await named.call(...write('a/locked/file'))).toMatch(/^! .*may only read/)
  expect(await named.call(...write('a/file'))).toBe('Wrote 1 byte.')

  const terms = (at: any) => ({ tools: { read: {}, write: {} }, read: [at('.')], write: [at('b')] })
  const held = await agentIn(files, { terms })
  expect(await held.call(...write('a/file'))).toMatch(/^! .*token does not permit/)
  expect([await held.call(...write('b/file')), await held.call('read', { path: 'a/file' })]).toEqual([
    'Wrote 1 byte.',
    'a',
  ])
  const both = await agentIn(files, { terms, folders })
  for (const path of ['a/file', 'b/file']) expect(await both.call(...write(path))).toMatch(/^! /)
})

describe("a user's own module", () => {
  const modules = {
    cat: {
      file: fileOf('cat.wasm', command('(call $copy (i32.const 0))')),
      description: 'Copies.',
      parameters: { n: { type: 'number' } },
    },
    bundle: {
      file: ESBUILD,
      description: 'Bundles a script.',
      parameters: {
        entry: { type: 'read' },
        folder: { type: 'read', optional: true },
        out: { type: 'write', optional: true },
      },
      argv: ['{entry}', '--bundle', '--minify', '--outdir={out}'],
      limits: { timeMs: 100_000, memoryBytes: 2 ** 29 },
    },
  }
  const setup = { config: parseConfig({ ...config, modules }) }
  const files = { 'src/a.js': 'import "./b.js"', 'src/b.js': 'alert(1 + 1)', 'inbox/c.js': 'alert(3)' }

  test('gets its arguments as JSON, and with no paths only computes', async () => {
    const { call, taint } = await agentIn({}, setup)
    expect([await call('cat', { n: 1 }), await taint()]).toEqual(['{"n":1}', 'clean'])
    expect(await call('cat', { n: 'one' })).toMatch(/^! The arguments are not valid/)
  })

  test('reaches the paths in its arguments alone, under the same rules', async () => {
    const { call, result, taint, at } = await agentIn(files, setup)
    expect(await call('bundle', { entry: 'src/a.js' })).toMatch(/^! .*Could not resolve.*status 1/s)
    expect(await call('bundle', { entry: 'src/a.js', folder: 'src' })).toContain('alert(2)')
    expect(await taint()).toBe('clean')
    expect((await result('bundle', { entry: 'inbox/c.js', out: 'build/js' })).isError).toBe(false)
    expect([readFileSync(at('build/js/c.js'), 'utf8'), await taint()]).toEqual([
      expect.stringContaining('alert(3)'),
      'tainted',
    ])
    expect((await result('bundle', { entry: 'inbox/c.js', out: 'outbox' })).decision?.outcome).toBe('ask')
  })

  test.each([
    [{ read: modules.cat }, /built-in tool has that name/],
    [{ cat: { ...modules.cat, argv: ['{m}'] } }, /not declared/],
  ])('is checked with the config', (bad, message) => expect(() => parseConfig({ modules: bad })).toThrow(message))
})
