import { chmodSync, linkSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { agentIn } from './agent.ts'

const numbered = (count: number) => Array.from({ length: count }, (_, n) => `line ${n + 1}\n`).join('')

const ENCODINGS: Record<string, (text: string) => Buffer> = {
  'UTF-8': (text) => Buffer.from(text),
  'UTF-8 with a BOM': (text) => Buffer.from(`\ufeff${text}`),
  CRLF: (text) => Buffer.from(text.replaceAll('\n', '\r\n')),
  'UTF-16LE with CRLF': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'UTF-16BE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
}

test('echo gives any text back, and does not taint', async () => {
  const { call, taint } = await agentIn({})
  for (const message of ['', 'héllo 👋\0', 'plain words. '.repeat(9000)])
    expect(await call('echo', { message })).toBe(message)
  expect(await taint()).toBe('clean')
})

test.each(Object.entries(ENCODINGS))('a file in %s is read, searched and edited alike', async (_, encode) => {
  const { call, at } = await agentIn({ file: encode('één 👋\ntwo\nthree\n') })
  expect((await call('read', { path: 'file' })).replaceAll('\r', '')).toBe('één 👋\ntwo\nthree\n')
  expect(await call('search', { path: '.', pattern: '^ÉÉN .$', ignore_case: true })).toBe('file:1:één 👋\n')
  expect(await call('edit', { path: 'file', old_text: '👋\ntwo', new_text: '$&\n2\n' })).toBe(
    'Made 1 replacement, at line 1.',
  )
  expect(readFileSync(at('file'))).toEqual(encode('één $&\n2\n\nthree\n'))
})

describe('read', () => {
  test('gives ranges, and says where the next begins', async () => {
    const { call } = await agentIn({ file: numbered(2500), empty: '' })
    expect(await call('read', { path: 'file', offset: 2, limit: 2 })).toBe(
      'line 2\nline 3\n[Lines 2 to 3 of 2500. The next is at offset 4.]',
    )
    expect(await call('read', { path: 'file' })).toBe(
      `${numbered(2000)}[Lines 1 to 2000 of 2500. The next is at offset 2001.]`,
    )
    expect(await call('read', { path: 'file', offset: 2500 })).toBe('line 2500\n[Lines 2500 to 2500 of 2500.]')
    expect(await call('read', { path: 'file', offset: 2501 })).toBe('! There is no line 2501: the file has 2500 lines.')
    expect(await call('read', { path: 'empty' })).toBe('[The file is empty.]')
  })

  test('gives a very long line in parts that join up', async () => {
    const line = '€uro '.repeat(20_000)
    const { call } = await agentIn({ file: line })
    let joined = ''
    for (let column: number | undefined = 1; column; ) {
      const [text, note]: string[] = (await call('read', { path: 'file', column })).split('\n')
      joined += text
      column = Number(/column (\d+)/.exec(note!)?.[1])
    }
    expect(joined).toBe(line)
  })
})

test.each<[string, object, RegExp]>([
  ['read', { path: 'none' }, /does not exist/],
  ['read', { path: 'dir' }, /it is a folder/],
  ['read', { path: 'binary' }, /not text/],
  ['read', { path: 'a\0b' }, /NUL/],
  ['read', { path: 'dir/file', offset: 0 }, /not valid.*offset/s],
  ['list', { path: 'dir/file/below' }, /a file is where a folder should be/],
  ['write', { path: 'dir', content: '' }, /it is a folder/],
  ['write', { path: '.', content: '' }, /it is a folder/],
  ['write', { path: 'dir/file/below', content: '' }, /a file is where a folder should be/],
  ['edit', { path: 'none', old_text: 'a', new_text: '' }, /does not exist/],
  ['edit', { path: 'dir/file', old_text: 'b', new_text: '' }, /not in the file/],
  ['edit', { path: 'dir/file', old_text: 'aa', new_text: '' }, /3 times, at lines 1, 1, 2\./],
  ['search', { path: '.', pattern: 'call(' }, /\( is not closed.*set literal/],
  ['search', { path: '.', pattern: '(?=a)' }, /look-arounds/],
  ['search', { path: '.', pattern: '(a{99}){99}' }, /too large/],
])('%s %j names its fault, and changes nothing', async (tool, args, message) => {
  const { result, at } = await agentIn({ 'dir/file': 'aaa\naa', binary: Buffer.from([1, 0, 2]) })
  expect(await result(tool, args)).toMatchObject({ isError: true, text: expect.stringMatching(message) })
  expect(readdirSync(at('.'), { recursive: true }).sort()).toEqual(['binary', 'dir', 'dir/file'])
  expect(readFileSync(at('dir/file'), 'utf8')).toBe('aaa\naa')
})

describe('write and edit', () => {
  test('make missing folders, and keep permissions, links and bytes that are not UTF-8', async () => {
    const { call, at } = await agentIn({ script: Buffer.from('caf\xe9 a a', 'latin1'), locked: 'kept' })
    chmodSync(at('script'), 0o770)
    chmodSync(at('locked'), 0o444)
    symlinkSync('script', at('soft'))
    linkSync(at('script'), at('hard'))
    expect(await call('write', { path: 'a/b/new', content: 'é' })).toBe('Wrote 2 bytes.')
    expect(await call('edit', { path: 'soft', old_text: ' a', new_text: '!', replace_all: true })).toMatch(/^Made 2/)
    expect(await call('write', { path: 'locked', content: '' })).toMatch(/^! .*read-only/)
    const contents = ['a/b/new', 'soft', 'script', 'hard'].map((name) => readFileSync(at(name), 'latin1'))
    expect(contents).toEqual(['\xc3\xa9', 'caf\xe9!!', 'caf\xe9!!', 'caf\xe9 a a'])
    expect(statSync(at('script')).mode & 0o777).toBe(0o770)
  })

  test('put no UTF-8 into a file of another encoding, and make no file of a folder', async () => {
    const { call, at } = await agentIn({ ansi: Buffer.from('caf\xe9 one', 'latin1'), utf8: '😀 one', ascii: 'one' })
    const edit = (path: string) => call('edit', { path, old_text: 'one', new_text: 'twö' })
    expect(await edit('ansi')).toMatch(/^! .*not UTF-8/)
    expect(readFileSync(at('ansi'), 'latin1')).toBe('caf\xe9 one')
    for (const path of ['utf8', 'ascii']) expect(await edit(path)).toMatch(/^Made 1/)
    expect(await call('write', { path: 'new/', content: '' })).toMatch(/^! .*ends in a slash/)
  })

  test('edits that arrive together all land', async () => {
    const { call, at } = await agentIn({ file: numbered(20) })
    const edit = (_: unknown, n: number) => call('edit', { path: 'file', old_text: `line ${n + 1}\n`, new_text: 'x' })
    await Promise.all(Array.from({ length: 20 }, edit))
    expect(readFileSync(at('file'), 'utf8')).toBe('x'.repeat(20))
  })

  test('one that passes a limit leaves the old file, and no draft', async () => {
    const terms = (at: any) => ({ tools: { write: {} }, write: [at('.')], limits: { writeBytes: 10 } })
    const { call, at } = await agentIn({ file: 'old' }, { terms })
    expect(await call('write', { path: 'file', content: 'x'.repeat(11) })).toMatch(/^! .*limit of 10 bytes/)
    expect([readdirSync(at('.')), readFileSync(at('file'), 'utf8')]).toEqual([['file'], 'old'])
  })
})

describe('list and search', () => {
  const FILES = {
    'a.ts': 'call(1)\nother',
    'src/b.ts': 'call(2)',
    'src/deep/c.js': 'call(3)',
    'node_modules/m/d.ts': 'call(4)',
  }
  const SKIPPED = '[Not entered unless given as the path: node_modules.]'

  test('walk by depth and glob, and say what they left out', async () => {
    const { call, at } = await agentIn(FILES)
    symlinkSync('.', at('src/loop'))
    expect(await call('list', { path: '.' })).toBe('a.ts\nnode_modules/\nsrc/\n')
    expect(await call('list', { path: 'src/', depth: 2 })).toBe('src/b.ts\nsrc/deep/\nsrc/deep/c.js\nsrc/loop@\n')
    expect(await call('list', { path: '.', glob: '*.ts' })).toBe(`a.ts\nsrc/b.ts\n${SKIPPED}`)
    expect(await call('list', { path: '.', glob: 'src/**/[!a].{js,ts}' })).toBe(`src/b.ts\nsrc/deep/c.js\n${SKIPPED}`)
    expect(await call('list', { path: 'src', glob: '!*.ts' })).toBe('src/deep/\nsrc/deep/c.js\nsrc/loop@\n')
    expect(await call('list', { path: 'src', glob: '!deep/' })).toBe('src/b.ts\nsrc/loop@\n')
    expect(await call('search', { path: at('src'), pattern: 'call(', literal: true, glob: '*.js' })).toBe(
      `${at('src/deep/c.js')}:1:call(3)\n`,
    )
    expect(await call('search', { path: 'a.ts', pattern: '\\bo\\w+' })).toBe('a.ts:2:other\n')
    expect(await call('search', { path: 'src', pattern: 'absent' })).toBe('[There are no matches.]')
  })

  test('bound what they give, and take linear time', async () => {
    const { call } = await agentIn({ many: numbered(300), long: `${'a'.repeat(100_000)} needle ${'é'.repeat(999)}` })
    expect(await call('search', { path: 'many', pattern: 'line' })).toMatch(/:200:line 200\n\[These are the first 200/)
    expect(await call('search', { path: 'long', pattern: 'needle' })).toMatch(
      /^long:1:…a{100,200} needle é{50,100}…\n$/,
    )
    expect(await call('search', { path: 'long', pattern: '(a+)+b' })).toBe('[There are no matches.]')
  })

  test("patterns mean what JavaScript's mean", async () => {
    const lines = fc.sample(fc.string({ unit: fc.constantFrom(...'aAb1 €'), maxLength: 6 }), 60)
    const { call } = await agentIn({ f: `${lines.join('\n')}\n` })
    const atom = fc.constantFrom('a', 'b', '€', '.', '[ab]', '[^a]', '[A-b1]', '\\d', '\\W', '\\s', '[\\S]')
    const repeat = fc.constantFrom('', '', '*', '+', '?', '{2}', '{1,2}', '{2,}', '*?')
    const { pattern } = fc.letrec<{ pattern: string }>((tie) => ({
      pattern: fc.oneof(
        { maxDepth: 3 },
        fc.tuple(atom, repeat).map((parts) => parts.join('')),
        fc.constantFrom('^', '$', '\\b', '\\B'),
        fc.tuple(tie('pattern'), fc.constantFrom('', '', '|'), tie('pattern')).map((parts) => parts.join('')),
        fc.tuple(tie('pattern'), repeat).map(([inner, times]) => `(${inner})${times}`),
      ),
    }))
    const law = fc.asyncProperty(pattern, fc.boolean(), async (pattern, ignore_case) => {
      const regex = new RegExp(pattern, ignore_case ? 'i' : '')
      const expected = lines.map((line, n) => (regex.test(line) ? `f:${n + 1}:${line}\n` : '')).join('')
      expect(await call('search', { path: 'f', pattern, ignore_case })).toBe(expected || '[There are no matches.]')
    })
    await fc.assert(law, { numRuns: 150 })
  })
})
