import { type StdioOptions, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, openSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { namedForGo } from '../../src/sandbox/wasi/files/go-names.ts'
import { gateway, homeWith, overStdio, textOf } from '../mcp/sdk.ts'
import { newHome } from '../server/support.ts'
import { BIN, glovebox } from '../support/cli.ts'
import { tempDir } from '../support/temp.ts'
import { command, ESBUILD, fileOf, opening, SPIN } from './wat.ts'

const cat = fileOf('cat.wasm', command('(call $copy (i32.const 0))'))
const show = fileOf('show.wasm', command(`${opening(0, 2)} (call $copy (i32.load (i32.const 16)))`))
const touch = fileOf('touch.wasm', command(opening(1, 64)))
const spin = fileOf('spin.wasm', command(SPIN))
const home = homeWith({ detector: 'none', modules: { cat: { file: cat, description: 'Copies its input.' } } })
const run = (args: string[], options = {}) => glovebox(['run', ...args], { home, ...options })

describe('glovebox run', () => {
  test('passes arguments, both outputs and the exit code', async () => {
    const body = `(drop (call $args_get (i32.const 64) (i32.const 200)))
      (call $print (i32.const 1) (i32.const 200) (i32.const 17)) (call $print (i32.const 2) (i32.const 200) (i32.const 4))
      (call $proc_exit (i32.const 42))`
    const result = await run([fileOf('args.wasm', command(body)), '--', '--read'])
    expect(result).toEqual({ stdout: 'args.wasm\0--read\0', stderr: 'args', code: 42 })
    expect((await run([fileOf('a.wasm', command('(call $proc_exit (i32.const 256))'))])).code).toBe(255)
  })

  test('streams its input', async () => {
    const input = 'é line\n'.repeat(200_000)
    expect((await run([cat, '--time-ms', '60000'], { input })).stdout === input).toBe(true)
  })

  test('answers input as it comes, and is stopped while it waits for more', async () => {
    const child = spawn(process.execPath, [BIN, 'run', cat, '--time-ms', '2000'])
    child.stdin.write('first')
    expect(String((await once(child.stdout, 'data'))[0])).toBe('first')
    expect((await once(child, 'exit'))[0]).toBe(4)
  })

  test('ends quietly when its reader has gone', async () => {
    const yes = command('(loop $more (call $print (i32.const 1) (i32.const 0) (i32.const 9)) (br $more))')
    const child = spawn(process.execPath, [BIN, 'run', fileOf('yes.wasm', yes), '--time-ms', '100000'])
    await once(child.stdout, 'data')
    child.stdout.destroy()
    expect((await once(child, 'exit'))[0]).toBe(141)
  })

  test.runIf(existsSync('/dev/full'))('fails if its output cannot be written', () => {
    const stdio: StdioOptions = ['pipe', openSync('/dev/full', 'w'), 'pipe']
    expect(spawnSync(process.execPath, [BIN, 'run', cat], { input: 'lost', stdio }).status).toBe(4)
  })

  test('with a token, what it read has tainted the chain before any output comes', async () => {
    const [dir, own] = [tempDir({ file: 'A mail.' }), newHome({ detector: 'none' })]
    const token = join(tempDir(), 'token.json')
    await glovebox(['token', 'issue', '--out', token, '--tool', 'linger', '--untrusted', dir], { home: own })
    const linger = fileOf('linger.wasm', command(`${opening(0, 2)} (call $copy (i32.load (i32.const 16))) ${SPIN}`))
    const env = { ...process.env, GLOVEBOX_HOME: own }
    const child = spawn(process.execPath, [BIN, 'run', linger, '--token', token, '--time-ms', '1000'], { env })
    expect(String((await once(child.stdout, 'data'))[0])).toBe('A mail.')
    child.kill('SIGKILL')
    expect(JSON.parse((await glovebox(['sessions', '--json'], { home: own })).stdout)).toMatchObject([
      { taint: 'tainted' },
    ])
  })

  test('the first folder named is descriptor 3', async () => {
    const [a, b] = [tempDir({ file: 'a' }), tempDir({ file: 'b' })]
    expect((await run([show, '--write', b, '--read', a])).stdout).toBe('b')
    expect((await run([touch, '--read', a, '--write', b])).code).toBe(76)
    expect((await run([show])).code).toBe(8)
  })

  test.each<[string[], number, RegExp]>([
    [[spin, '--time-ms', '100'], 4, /time limit of 100 ms/],
    [[import.meta.filename], 3, /not a WebAssembly binary/],
    [['none.wasm'], 4, /none.wasm cannot be read/],
    [[cat, '--read', cat], 4, /is not a folder/],
    [[cat, '--write', home], 4, /cannot be granted/],
  ])('names the fault %#', async (args, code, message) => {
    expect(await run(args)).toMatchObject({ code, stdout: '', stderr: expect.stringMatching(message) })
  })

  test('runs esbuild, which is written in Go', async () => {
    const dir = tempDir({
      'a.ts': 'import { b } from "./lib/b"\nalert(b)',
      'lib/b.ts': 'export const b: string = "héllo"',
    })
    const words = ['a.ts', '--bundle', '--charset=utf8', '--minify', '--outfile=out/a.js']
    const { code, stderr } = await run([ESBUILD, '--write', `${dir}::/`, '--time-ms', '100000', '--', ...words])
    expect(code, stderr).toBe(0)
    expect(readFileSync(join(dir, 'out/a.js'), 'utf8')).toMatch(/"héllo".*alert/)
  })

  test.each([
    ['--read . --write out', 'out/a.js'],
    ['--write . --read src', 'src.js'],
  ])('a Go program finds its folders by relative names: %s', async (flags, made) => {
    const cwd = tempDir({ 'src/a.js': 'alert(1)', 'out/keep': '' })
    const words = `${flags} --time-ms 100000 -- src/a.js --outfile=${made}`.split(' ')
    const { code, stderr } = await run([ESBUILD, ...words], { cwd })
    expect(code, stderr).toBe(0)
    expect(readFileSync(join(cwd, made), 'utf8')).toBe('alert(1);\n')
  })

  // esbuild cannot show this, since it lists every folder above its input.
  test('a Go program starts above its folders, and the first is still descriptor 3', () => {
    const [src, out] = ['src', 'out'].map((name) => ({ name, path: `/srv/${name}`, writable: name === 'out' }))
    expect(namedForGo([src!, out!])).toEqual([
      { ...src, name: '//' },
      { ...out, name: '/out' },
      { ...src, name: '/src' },
    ])
  })

  test("a token's folder that is not there is named, and taints nothing", async () => {
    const [dir, own] = [tempDir(), newHome({ detector: 'none' })]
    const token = join(tempDir(), 'token.json')
    const terms = ['--tool', 'show', '--untrusted', dir, '--read', join(dir, 'gone')]
    await glovebox(['token', 'issue', '--out', token, ...terms], { home: own })
    expect((await run([show, '--token', token], { home: own })).stderr).toContain('gone is not a folder')
    expect((await glovebox(['sessions', '--json'], { home: own })).stdout).toContain('"taint":"clean"')
  })

  test('a token gives the folders and limits, flags only narrow it, and revoking ends it', async () => {
    const dir = tempDir({ file: 'top', 'sub/file': 'sub', 'empty/keep': '' })
    const token = join(tempDir(), 'token.json')
    const terms = ['--tool', 'show,touch,spin', '--read', dir, '--time-ms', '1500']
    expect((await glovebox(['token', 'issue', '--out', token, ...terms], { home })).code).toBe(0)
    const held = (file: string, ...more: string[]) => run([file, '--token', token, ...more])
    expect([(await held(show)).stdout, (await held(show, '--read', join(dir, 'sub'))).stdout]).toEqual(['top', 'sub'])
    expect((await held(touch, '--read', join(dir, 'empty'))).code).toBe(76)
    expect((await held(spin)).stderr).toMatch(/limit of 1500 ms/)
    for (const args of [
      [cat],
      [touch, '--write', join(dir, 'empty')],
      [show, '--read', tempDir()],
      [show, '--time-ms', '1501'],
    ]) {
      expect(await held(args[0]!, ...args.slice(1))).toMatchObject({
        code: 4,
        stderr: expect.stringMatching(/does not permit/),
      })
    }
    expect(existsSync(join(dir, 'empty/file'))).toBe(false)
    await glovebox(['token', 'revoke', token], { home })
    expect(await held(show)).toMatchObject({ code: 4, stdout: '', stderr: expect.stringMatching(/revoked/) })
  })
})

test('glovebox mcp serves the tools to the official client', async () => {
  const [source, target] = [tempDir({ 'a.txt': 'Hello.' }), tempDir()]
  const client = await overStdio(gateway('--write', target, '--read', source), home)
  onTestFinished(() => client.close())
  const call = (name: string, args: any) => client.callTool({ name, arguments: args })
  const { tools } = await client.listTools()
  expect(tools.map(({ name }) => name).join(' ')).toBe('web_fetch read write edit list search echo cat')
  expect(textOf(await call('write', { path: 'b.txt', content: 'b' }))).toBe('Wrote 1 byte.')
  expect(readFileSync(join(target, 'b.txt'), 'utf8')).toBe('b')
  expect(await call('write', { path: join(source, 'a.txt'), content: '' })).toMatchObject({ isError: true })
  expect(textOf(await call('read', { path: join(source, 'a.txt') }))).toContain('Hello.')
  expect(textOf(await call('cat', {}))).toBe('{}')
})
