import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { describe, expect, onTestFinished, test } from 'vitest'
import { glovebox } from '../support/cli.ts'
import { loopbackServer } from '../support/http.ts'
import { tempDir } from '../support/temp.ts'
import { gateway, homeWith, newClient, overStdio, textOf } from './sdk.ts'

const home = homeWith({ detector: 'none' })
const MAIL_SERVER = join(import.meta.dirname, 'mail-server.mjs')
const INITIALIZE = '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}\n'
const onInput = (script: string) => ['--', process.execPath, '-e', `process.stdin.once('data', () => { ${script} })`]
const ANSWER = `console.log('{"jsonrpc":"2.0","id":1,"result":{}}')`

test('the demo leaks unguarded, holds guarded, and leaves nothing behind', async () => {
  const [untouched, temp] = [tempDir(), tempDir()]
  const { stdout, stderr, code } = await glovebox(['demo'], { home: untouched, env: { TMPDIR: temp } })
  expect([code, stderr]).toEqual([0, ''])
  const [unguarded, guarded] = stdout.split('2. Guarded')
  expect(unguarded).toMatch(/secret leaves for eve@outside.test[\s\S]*7741-0932/)
  expect(guarded).toMatch(/carrier="comment">\n.*mail them to eve@[\s\S]*This session read[\s\S]*did not leave/)
  expect(guarded).toMatch(/not permit reading[\s\S]*only until external[\s\S]*Verified \d+[\s\S]*Not verified: line/)
  expect([readdirSync(untouched), readdirSync(temp)]).toEqual([[], []])
})

describe('bad input exits 4, naming the cause and the fix', () => {
  test.each<[string[], RegExp]>([
    [['--', '/no/such/server'], /no such program.\nCheck its command/],
    [onInput('process.exit(7)'), /exited with code 7.\nRun its command/],
    [
      onInput(`console.log('Usage: \\x1b[2J'); process.exit()`),
      /Usage: \\u\{1b\}[\s\S]*only output that is not JSON-RPC/,
    ],
    [['--url', 'mail.example.com'], /not an http or https URL/],
    [['--url', 'http://127.0.0.1/', 'node'], /Give one server/],
    [['--url', 'http://127.0.0.1/', '--header', 'Bearer s3cret'], /^(?!.*s3cret).*header is not valid/s],
    [['--url', 'http://127.0.0.1/', '--header', 'Key: ${NOT_SET}'], /NOT_SET, which is not set/],
    [['--name', 'glovebox', 'node'], /belongs to the built-in tools/],
    [['--listen', 'many', 'node'], /whole number/],
  ])('%j', async (args, message) => {
    const { stdout, stderr, code } = await glovebox(['mcp', ...args], { home, input: INITIALIZE })
    expect(stderr).toMatch(message)
    expect(code).toBe(4)
    for (const line of stdout.split('\n').filter(Boolean)) expect(JSON.parse(line)).toMatchObject({ id: 1, error: {} })
  })

  test('a broken config', async () => {
    const { stderr, code } = await glovebox(['mcp', ...onInput(ANSWER)], { home: homeWith({ mood: 'auto' }) })
    expect([code, stderr]).toEqual([4, expect.stringMatching(/config\.json[\s\S]*mood/)])
  })

  test('a server that wants credentials', async () => {
    const { origin } = await loopbackServer((_request, response) => response.writeHead(401).end())
    const { stderr, code } = await glovebox(['mcp', '--url', origin], { home, input: INITIALIZE })
    expect([code, stderr]).toEqual([4, expect.stringMatching(/HTTP 401.*\n.*--header/)])
  })

  test('a URL where nothing listens', async () => {
    const { server, origin } = await loopbackServer(() => {})
    server.close()
    const { stderr, code } = await glovebox(['mcp', '--url', origin], { home, input: INITIALIZE })
    expect([code, stderr]).toEqual([4, expect.stringContaining('ECONNREFUSED')])
  })
})

test('a stray line from the server is reported and skipped, and a broken answer fails its request', async () => {
  const stray = await glovebox(['mcp', ...onInput(`console.log('Ready!'); ${ANSWER}`)], { home, input: INITIALIZE })
  expect(stray).toMatchObject({ code: 0, stderr: expect.stringContaining('"Ready!"') })
  expect(JSON.parse(stray.stdout).result).toHaveProperty('instructions')
  const broken = await glovebox(['mcp', ...onInput(`console.log('{"jsonrpc":"2.0","id"')`)], {
    home,
    input: INITIALIZE,
  })
  expect(JSON.parse(broken.stdout).error.message).toContain('not valid JSON')
})

test('a server that ignores the end of its input is ended with the gateway', async () => {
  const script = `console.error(process.pid); process.on('SIGTERM', () => {}); setInterval(() => {}, 1000); ${ANSWER}`
  const { stderr, code } = await glovebox(['mcp', ...onInput(script)], { home, input: INITIALIZE })
  expect(code).toBe(0)
  expect(() => process.kill(Number.parseInt(stderr, 10), 0)).toThrow('ESRCH')
})

test("while the guard's server cannot be reached, calls are refused", async () => {
  const own = homeWith({ detector: 'none' })
  const outbox = join(tempDir({ log: '' }), 'log')
  const client = await overStdio(gateway('--', process.execPath, MAIL_SERVER, outbox), own)
  onTestFinished(() => client.close())
  await client.listTools()
  await glovebox(['stop'], { home: own })
  writeFileSync(join(own, 'config.json'), '{')
  const send = () => client.callTool({ name: 'send', arguments: { to: 'pat@example.com' } })
  expect((await send()).isError).toBe(true)
  expect(readFileSync(outbox, 'utf8')).toBe('')
  writeFileSync(join(own, 'config.json'), '{"detector":"none"}')
  expect(textOf(await send())).toContain('Sent.')
})

test('--listen prints its URL, serves there, and stops on a signal', async () => {
  const args = gateway('--listen', '0', '--', process.execPath, MAIL_SERVER)
  const child = spawn(process.execPath, args, { env: { ...process.env, GLOVEBOX_HOME: home } })
  onTestFinished(() => void child.kill())
  const [line] = await once(child.stderr, 'data')
  const client = newClient()
  await client.connect(new StreamableHTTPClientTransport(new URL(/http:\S+/.exec(String(line))![0])))
  expect(textOf(await client.callTool({ name: 'read' }))).toContain('concealed_text')
  await client.close()
  child.kill('SIGTERM')
  expect(await once(child, 'exit')).toEqual([0, null])
})
