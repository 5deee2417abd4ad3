import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { expect, onTestFinished, test } from 'vitest'
import { createKey } from '../../src/tokens/keys.ts'
import { newHome } from '../server/support.ts'
import { BIN, glovebox } from '../support/cli.ts'
import { tempDir } from '../support/temp.ts'

function shell(config = {}) {
  const home = newHome(config)
  const cwd = tempDir({ 'notes/a.txt': 'A note.', 'private/b.txt': 'Private.', 'out/.keep': '' })
  const run = (line: string) => glovebox(line.split(' '), { home, cwd })
  const links = async (file: string) => JSON.parse((await run(`token verify ${file} --json`)).stdout).links
  return { home, cwd, run, links }
}

test('a token is issued, narrowed, verified and revoked', async () => {
  const { cwd, run, links } = shell()
  const issued = await run(
    'token issue --out root --tool get,send --read notes --write out --host Bücher.example --time-ms 50 --lasts 2d ' +
      '--clean-only get --arg send.to=a --arg send.to=b --arg send.body',
  )
  expect(issued).toMatchObject({ code: 0, stderr: '' })
  const derived = await run('token derive root --out child --tool send --read out --depth 0')
  for (const file of ['root', 'child']) expect(statSync(join(cwd, file)).mode & 0o777).toBe(0o600)

  const [root, child] = await links('child')
  expect([root.id, child.id]).toEqual([issued.stdout.trim(), derived.stdout.trim()])
  expect(root.tools.get).toMatchObject({ cleanOnly: true, read: [join(cwd, 'notes')], write: [join(cwd, 'out')] })
  expect(child).toMatchObject({ depth: 0, expiresAt: root.expiresAt })
  expect(child.tools).toEqual({
    send: {
      args: {
        to: { constraint_type: 'one_of', values: ['a', 'b'] },
        body: { constraint_type: 'wildcard', optional: true },
      },
      ...{ read: [join(cwd, 'out')], hosts: ['xn--bcher-kva.example'], limits: { timeMs: 50 } },
    },
  })
  expect((await run('token verify child')).stdout).toContain(`read ${join(cwd, 'out')}`)

  expect((await run(`token revoke ${root.id}`)).code).toBe(0)
  expect(await run('token verify child')).toMatchObject({ code: 1, stdout: expect.stringContaining('revoked') })
  expect((await run('audit verify')).code).toBe(0)
})

test('a mistake is named, and writes nothing', async () => {
  const { cwd, run } = shell()
  await run('token issue --out root --tool get --read notes')
  const before = readFileSync(join(cwd, 'root'), 'utf8')
  writeFileSync(join(cwd, 'twice'), '{"tools": {"get": {"cleanOnly": true},\n"get": {}}}')
  writeFileSync(join(cwd, 'cut'), before.replace(/"d": "./, '"d": "'))
  for (const [line, words] of [
    ['issue --out x --terms twice', 'gives "get" a second time on line 2'],
    ['derive root --out x --write notes', 'wider than its parent: get writes'],
    ['derive root --out root', 'there already'],
    ['derive notes/a.txt --out x', 'not a token file: it is not a JSON object'],
    ['derive cut --out x', 'its "key" is damaged'],
    ['issue --out x', 'at least one tool'],
    ['issue --out x --tool write --clean-only wirte', 'wirte'],
    ['issue --out x --tool get --host https://example.com', '"hosts" must be a list'],
    ['issue --out x --tool get --read . --untrusted ntoes', 'no such folder'],
    ['issue --out x --tool get --arg get.to=a --arg get.to', 'both fixed and left free'],
    ['revoke abc123', '32 hexadecimal digits'],
  ] as const) {
    expect(await run(`token ${line}`)).toMatchObject({ code: 4, stderr: expect.stringContaining(words) })
  }
  expect(existsSync(join(cwd, 'x'))).toBe(false)
  expect(readFileSync(join(cwd, 'root'), 'utf8')).toBe(before)
})

test('a revocation that ends no token says so', async () => {
  const { cwd, run } = shell()
  const id = (await run('token issue --out root --tool get')).stdout.trim()
  const slip = (id.startsWith('0') ? '1' : '0') + id.slice(1)
  expect(await run(`token revoke ${slip}`)).toMatchObject({ code: 4, stdout: '', stderr: expect.stringContaining(id) })
  const elsewhere = await glovebox(['token', 'revoke', 'root'], { home: tempDir(), cwd })
  expect(elsewhere).toMatchObject({ code: 4, stderr: expect.stringContaining('No token was ended') })

  const unused = (await run('token derive root --out child')).stdout.trim()
  expect(await run(`token revoke ${unused}`)).toMatchObject({ code: 0, stdout: expect.stringContaining('no receipt') })
  expect([(await run('token verify child')).code, (await run('token verify root')).code]).toEqual([1, 0])
  for (const named of [id.toUpperCase(), 'root'])
    expect((await run(`token revoke ${named}`)).stdout).toContain(`Revoked ${id}`)
})

test('a fixed number is one with or without quotes, and a folder that is not there is named', async () => {
  const { cwd, run, links } = shell()
  const issued = await run(
    'token issue --out root --tool get --read ntoes --arg get.n=5 --arg get.n=007 --arg get.n=true',
  )
  expect(issued).toMatchObject({ code: 0, stderr: expect.stringContaining(join(cwd, 'ntoes')) })
  expect((await links('root'))[0].tools.get.args.n.values).toEqual(['5', 5, '007', 'true', true])
})

test('a token that cannot be written whole leaves no file', async () => {
  const { cwd, run } = shell()
  await run('token issue --out root --tool get')
  const line = 'ulimit -f 0; "$0" "$1" token derive root --out child'
  const { status, stderr } = spawnSync('sh', ['-c', line, process.execPath, BIN], { cwd, encoding: 'utf8' })
  expect({ status, stderr }).toEqual({ status: 4, stderr: expect.stringContaining('child cannot be written') })
  expect(existsSync(join(cwd, 'child'))).toBe(false)
})

test('terms and tokens are read as editors save them, and a holder can keep its key', async () => {
  const { cwd, run, links } = shell()
  const asUtf16 = (file: string, text: string) =>
    writeFileSync(join(cwd, file), `\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le')
  const { x } = createKey()
  asUtf16('terms.json', '{ // A comment.\n"tools": { "get": { "read": ["notes"] } },\n}')
  await run(`token issue --out root --terms terms.json --holder=${x}`)
  asUtf16('root', readFileSync(join(cwd, 'root'), 'utf8'))
  expect(await links('root')).toMatchObject([{ holder: x, tools: { get: { read: [join(cwd, 'notes')] } } }])
  expect((await run('mcp --token root')).stderr).toContain('does not hold the private key')
})

test("a gateway holds a real MCP server to the token's folders, until the token is revoked", async () => {
  const { home, cwd, run } = shell({
    tools: {
      read_text_file: { effect: 'read', args: { path: 'path' } },
      write_file: { effect: 'edit', args: { path: 'path', content: 'text' } },
    },
  })
  await run('token issue --out token --tool read_text_file,write_file --read notes --write out')
  const server = join(import.meta.dirname, '../../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js')
  const args = [BIN, 'mcp', '--token', 'token', '--', process.execPath, server, cwd]
  const client = new Client({ name: 'test', version: '1' })
  onTestFinished(() => client.close())
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd, env: { GLOVEBOX_HOME: home }, stderr: 'ignore' }),
  )
  const call = async (name: string, path: string, more = {}) =>
    JSON.stringify(await client.callTool({ name, arguments: { path: join(cwd, path), ...more } }))

  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['read_text_file', 'write_file'])
  expect(await call('read_text_file', 'notes/a.txt')).toContain('A note.')
  expect(await call('read_text_file', 'private/b.txt')).toContain('The token does not permit reading')
  expect(await call('list_directory', 'notes')).toContain('The token does not permit the tool')
  await call('write_file', 'out/new', { content: 'x' })
  await call('write_file', 'notes/new', { content: 'x' })
  expect(['out/new', 'notes/new'].map((file) => existsSync(join(cwd, file)))).toEqual([true, false])
  await run('token revoke token')
  expect(await call('read_text_file', 'notes/a.txt')).toContain('revoked')
})

test("of Glovebox's own tools, only those that the token names are listed", async () => {
  const { home, cwd, run } = shell()
  await run('token issue --out token --tool read,mcp__glovebox__echo,mcp__other__write --read notes')
  const client = new Client({ name: 'test', version: '1' })
  onTestFinished(() => client.close())
  const args = [BIN, 'mcp', '--token', 'token']
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env: { GLOVEBOX_HOME: home } }))
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['read', 'echo'])
  const refused = await client.callTool({ name: 'list', arguments: { path: 'notes' } })
  expect(JSON.stringify(refused)).toContain('The token does not permit the tool')
})
