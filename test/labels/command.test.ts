import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { expect, onTestFinished, test } from 'vitest'
import { parseConfig } from '../../src/config/parse.ts'
import { glovebox } from '../support/cli.ts'
import { guardWith } from '../support/guard.ts'
import { tempDir } from '../support/temp.ts'

const FILESYSTEM = fileURLToPath(
  new URL('../../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js', import.meta.url),
)

const tools = (args: string[], home = tempDir()) => glovebox(['tools', ...args], { home })

const CRM = [
  { name: 'list_deals', annotations: { readOnlyHint: true } },
  { name: 'send_note', inputSchema: { properties: { to: { type: 'string' }, body: { type: 'string' } } } },
  { name: 'sync\u001b[2J' },
  { name: 'clock' },
]

/** A stateless server that lists one tool a page. */
async function crmUrl(): Promise<string> {
  const server = createServer(async (request, response) => {
    const { id, method, params } = (await json(request)) as any
    const at = Number(params.cursor ?? 0)
    const page = { tools: [CRM[at]], nextCursor: CRM[at + 1] && String(at + 1) }
    const allowed = method === 'tools/list' && params._meta && request.headers.authorization === 'Bearer a'
    const answer = allowed ? { result: page } : { error: { code: -32601, message: 'Not here.' } }
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ jsonrpc: '2.0', id, ...answer }))
  }).listen(0, '127.0.0.1')
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`
}

test('lists a real server that it starts', async () => {
  const { stdout, code } = await tools(['--json', '--', process.execPath, FILESYSTEM, tempDir()])
  const rows = JSON.parse(stdout)
  expect(code).toBe(0)
  expect(rows).toContainEqual(expect.objectContaining({ server: 'server-filesystem', tool: 'move_file' }))
  expect(new Set(rows.map(({ from }: any) => from))).toEqual(new Set(['built-in']))
})

test('says where the label of each pinned tool comes from', async () => {
  const home = tempDir({ 'config.json': { servers: { crm: { tools: { clock: { effect: 'read' } } } } } })
  const { guard } = await guardWith({}, home)
  const definitions = CRM.map((definition) => ({ kind: 'tool' as const, name: definition.name, definition }))
  await guard.session('s').review('crm', definitions)
  const { stdout } = await tools([], home)
  expect(stdout).toMatch(/^crm +list_deals +read +server's claim$/m)
  expect(stdout).toMatch(/^crm +send_note +- +none$/m)
  expect(stdout).toMatch(/^crm +clock +read +config$/m)
})

test('drafts config for a remote server, page by page, and applies none of it', async () => {
  const server = ['--name', 'crm', '--header', 'Authorization: Bearer a', '--url', await crmUrl()]
  const home = tempDir()
  const { stdout, stderr } = await tools(['--draft', ...server], home)
  expect(parseConfig(JSON.parse(stdout)).servers?.crm?.tools).toEqual({
    list_deals: { effect: 'read' },
    send_note: { effect: 'message', args: { to: 'destination', body: 'text' } },
  })
  expect(stderr).toContain('No guess for: sync\\u{1b}[2J, clock.')
  expect((await tools(server, home)).stdout).toContain('Without a label: 4 of 4.')
})

test("lists a host's tools", async () => {
  expect((await tools(['--host', 'claude-code'])).stdout).toMatch(/^- +Bash +shell +built-in/m)
})

test.each([
  [['--host', 'nope'], 'claude-code'],
  [['--host', 'claude-code', '--', 'node'], 'Both --host and a server'],
  [['--', 'no-such-program-here'], 'no such program'],
])('refuses %j', async (args, message) => {
  expect(await tools(args)).toMatchObject({ code: 4, stderr: expect.stringContaining(message) })
})
