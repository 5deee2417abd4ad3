import { json } from 'node:stream/consumers'
import { getRequestListener } from '@hono/node-server'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { createMcpHandler, fromJsonSchema, McpServer } from '@modelcontextprotocol/server'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { mirroredHeaders } from '../../src/hosts/mcp/links/headers.ts'
import { remoteServer } from '../../src/hosts/mcp/links/remote.ts'
import { listTools } from '../../src/hosts/mcp/list-tools.ts'
import { loopbackServer } from '../support/http.ts'
import { gatewayFor, READ_ONLY, statelessMeta } from './rig.ts'

// The headers in which 2026-07-28 repeats a tool's arguments.

const marked = (name: unknown, type: unknown = 'string') => ({ type, 'x-mcp-header': name })
const object = (properties: object, more = {}) => ({ type: 'object', properties, ...more })

const SCHEMA = object({ region: marked('Region'), page: object({ size: marked('Size', 'integer') }) })
const callWith = (args: object, name = 'query') => ({
  method: 'tools/call',
  params: { name, arguments: args, _meta: statelessMeta() },
})

test('no value can add a header', () => {
  expect(mirroredHeaders(callWith({ region: 'a\r\nb: c', page: { size: 1e21 } }, 'envío'), SCHEMA)).toEqual({
    'mcp-protocol-version': '2026-07-28',
    'mcp-method': 'tools/call',
    'mcp-name': '=?base64?ZW52w61v?=',
    'mcp-param-region': '=?base64?YQ0KYjogYw==?=',
  })
})

describe('through the listener to an official server', () => {
  async function connected() {
    const ran: unknown[] = []
    const handler = createMcpHandler(() => {
      const server = new McpServer({ name: 'mock', version: '1' })
      server.registerTool('query', { ...READ_ONLY, inputSchema: fromJsonSchema(SCHEMA as any) }, (args) => {
        ran.push(args)
        return { content: [] }
      })
      return server
    })
    const { origin } = await loopbackServer(getRequestListener((request) => handler.fetch(request)))
    const url = await gatewayFor(remoteServer(new URL(origin)))
    const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: 'auto' } })
    await client.connect(new StreamableHTTPClientTransport(url))
    onTestFinished(() => client.close())
    await client.listTools()
    function post(args: object, own: object) {
      const call = callWith(args)
      const headers = { 'content-type': 'application/json', ...mirroredHeaders(call), ...own }
      return fetch(url, { method: 'POST', headers, body: JSON.stringify({ jsonrpc: '2.0', id: 1, ...call }) })
    }
    return { client, post, ran }
  }

  test("the official client's calls run, however it must spell their values", async () => {
    const { client, ran } = await connected()
    const regions = ['eu', '', ' eu ', 'e\tu', 'e\nu', '東京', '=?base64?ZXU=?='].map((region) => ({ region }))
    const calls = [...regions, { page: { size: -7 } }, {}]
    for (const args of calls) await client.callTool({ name: 'query', arguments: args })
    expect(ran).toEqual(calls)
  })

  test('so do those with a needless encoding, a decimal point, or a header that nobody declared', async () => {
    const { post, ran } = await connected()
    const args = { region: 'eu', page: { size: 42 } }
    await post(args, { 'mcp-param-region': '=?base64?ZXU=?=', 'mcp-param-size': '42.0', 'mcp-param-other': 'x' })
    expect(ran).toEqual([args])
  })

  test.each<[string, object, object]>([
    ['another value', { region: 'eu' }, { 'mcp-param-region': 'us' }],
    ['no header', { region: 'undefined' }, {}],
    ['a header and no argument', {}, { 'mcp-param-region': 'us' }],
    ['another nested number', { page: { size: 16 } }, { 'mcp-param-size': '0x10' }],
    ['a letter that must be encoded', { region: 'é' }, { 'mcp-param-region': 'é' }],
    ['broken base64', { region: 'eu' }, { 'mcp-param-region': '=?base64?Z!XU?=' }],
    ['an encoded method', {}, { 'mcp-method': `=?base64?${btoa('tools/call')}?=` }],
  ])('a call with %s is refused, and does not run', async (_name, args, headers) => {
    const { post, ran } = await connected()
    const response = await post(args, headers)
    expect([response.status, await response.json(), ran]).toMatchObject([400, { id: 1, error: { code: -32020 } }, []])
  })
})

describe("a remote server's tools", () => {
  const VALID = {
    plain: object({}),
    nested: SCHEMA,
    named: object({ 'x-mcp-header': { type: 'string' } }, { $defs: { 'x-mcp-header': {} } }),
    example: object({ a: { type: 'object', default: marked(''), examples: [marked('')] } }),
  }
  const INVALID = {
    empty: object({ a: marked('') }),
    colon: object({ a: marked('A: b') }),
    list: object({ a: marked(['A']) }),
    twice: object({ a: marked('Region'), b: object({ c: marked('REGION') }) }),
    number: object({ a: marked('A', 'number') }),
    root: marked('A'),
    items: object({ a: { type: 'array', items: marked('A') } }),
    branch: object({}, { anyOf: [object({ a: marked('A') })] }),
    referred: object({ a: { $ref: '#/$defs/default' } }, { $defs: { default: marked('A') } }),
  }

  async function listed(isStateless: boolean) {
    const tools = Object.entries({ ...VALID, ...INVALID }).map(([name, inputSchema]) => ({ name, inputSchema }))
    const { origin } = await loopbackServer(async (request, response) => {
      const { id, method }: any = request.method === 'POST' ? await json(request) : {}
      const reply = isStateless && method === 'initialize' ? { error: { code: -32601 } } : { result: { tools } }
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ id, ...reply }))
    })
    return (await listTools(remoteServer(new URL(origin)))).map(({ name }: any) => name)
  }

  test('are left out where an x-mcp-header is invalid, each with its reason', async () => {
    const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true)
    onTestFinished(() => stderr.mockRestore())
    expect(await listed(true)).toEqual(Object.keys(VALID))
    expect(stderr.mock.calls.join()).toMatch(/"twice" is not listed, .* is used twice/)
  })

  test('are all listed in the generation that has no such headers', async () => {
    expect(await listed(false)).toEqual(Object.keys({ ...VALID, ...INVALID }))
  })
})
