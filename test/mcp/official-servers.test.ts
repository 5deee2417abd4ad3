import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import * as types from '@modelcontextprotocol/sdk/types.js'
import { createServer as everythingServer } from '@modelcontextprotocol/server-everything/dist/server/index.js'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { glovebox } from '../support/cli.ts'
import { tempDir } from '../support/temp.ts'
import { eventually } from './rig.ts'
import { gateway, homeWith, newClient, official, overStdio, textOf } from './sdk.ts'

/** A value with its envelopes taken off, and the clock times that the everything server writes taken out. */
function bare(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value), (key, item) => {
    if (typeof item !== 'string') return item
    const text = key === 'blob' ? Buffer.from(item, 'base64').toString() : item
    return text.replace(/^<external_content.*\n|\n<\/external_content>$/g, '').replace(/\d+:\d\d:\d\d(\s[AP]M)?/g, '')
  })
}

function fullClient() {
  const client = newClient({ sampling: {}, elicitation: { form: {}, url: {} }, roots: {}, tasks: {} })
  client.setRequestHandler(types.CreateMessageRequestSchema, ({ params }) => ({
    model: 'mock',
    role: 'assistant',
    content: { type: 'text', text: Buffer.from(JSON.stringify(bare(params.messages))).toString('hex') },
  }))
  client.setRequestHandler(types.ElicitRequestSchema, () => ({ action: 'accept', content: { name: 'Pat' } }))
  client.setRequestHandler(types.ListRootsRequestSchema, () => ({ roots: [{ uri: 'file:///notes', name: 'Notes' }] }))
  return client
}

const call =
  (name: string, args = {}) =>
  (client: Client) =>
    client.callTool({ name, arguments: args })

const FEATURES: Record<string, (client: Client) => Promise<unknown>> = {
  introduction: async (client) => [client.getServerVersion(), client.getServerCapabilities()],
  ping: (client) => client.ping(),
  tools: (client) => client.listTools(),
  echo: call('echo', { message: 'Grüße 👩‍🔬\n  indented' }),
  'bad arguments': call('get-sum', { a: 'one' }),
  'an unknown tool': call('no-such-tool'),
  'an image': call('get-tiny-image'),
  annotations: call('get-annotated-message', { messageType: 'error', includeImage: true }),
  'resource links': call('get-resource-links', { count: 3 }),
  'an embedded resource': call('get-resource-reference', { resourceType: 'Blob', resourceId: 2 }),
  'structured content': call('get-structured-content', { location: 'Chicago' }),
  sampling: call('trigger-sampling-request', { prompt: 'Say hello' }),
  elicitation: call('trigger-elicitation-request'),
  roots: call('get-roots-list'),
  resources: (client) => client.listResources(),
  templates: (client) => client.listResourceTemplates(),
  'a text resource': (client) => client.readResource({ uri: 'demo://resource/dynamic/text/1' }),
  'a blob resource': (client) => client.readResource({ uri: 'demo://resource/dynamic/blob/1' }),
  'a missing resource': (client) => client.readResource({ uri: 'demo://none' }).catch(({ code }) => code),
  prompts: (client) => client.listPrompts(),
  'a prompt': (client) =>
    client.getPrompt({ name: 'resource-prompt', arguments: { resourceType: 'Text', resourceId: '1' } }),
  completion: (client) =>
    client.complete({
      ref: { type: 'ref/prompt', name: 'completable-prompt' },
      argument: { name: 'department', value: 'E' },
    }),
  async progress(client) {
    const heard: unknown[] = []
    const params = { name: 'trigger-long-running-operation', arguments: { duration: 0.2, steps: 4 } }
    const result = await client.callTool(params, undefined, { onprogress: (notice) => heard.push(notice) })
    // The SDK drops a notice that arrives in one read with the answer.
    return [heard[0], result]
  },
  async 'logging and subscriptions'(client) {
    const uri = 'demo://resource/dynamic/text/1'
    const logged = new Promise((resolve) => {
      client.setNotificationHandler(types.LoggingMessageNotificationSchema, ({ params }) => {
        if (String(params.data).includes(uri)) resolve(params.level)
      })
    })
    const updated = new Promise((resolve) =>
      client.setNotificationHandler(types.ResourceUpdatedNotificationSchema, resolve),
    )
    await client.setLoggingLevel('debug')
    await client.subscribeResource({ uri })
    await call('toggle-subscriber-updates')(client)
    const heard = await Promise.all([logged, updated])
    await call('toggle-subscriber-updates')(client)
    return heard
  },
  async tasks(client) {
    const params = { name: 'simulate-research-query', arguments: { topic: 'ferries' } }
    const stream = client.experimental.tasks.callToolStream(params, undefined, { task: { ttl: 60_000 } })
    for await (const message of stream) if (message.type === 'result') return message.result.content
    throw new Error('The task gave no result.')
  },
}

describe('the everything server behaves as it does without the gateway', () => {
  const clients: Client[] = []
  const { server, cleanup } = everythingServer()
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID })
  const http = createServer((request, response) => transport.handleRequest(request, response))

  beforeAll(async () => {
    await server.connect(transport)
    await once(http.listen(0, '127.0.0.1'), 'listening')
    const url = `http://127.0.0.1:${(http.address() as any).port}/mcp`
    const home = homeWith({ mode: 'never' })
    const commands = [
      [official('everything')],
      gateway('--', process.execPath, official('everything')),
      gateway('--url', url),
    ]
    clients.push(...(await Promise.all(commands.map((args) => overStdio(args, home, fullClient())))))
  })

  afterAll(async () => {
    await Promise.all(clients.map((client) => client.close()))
    cleanup(transport.sessionId)
    http.close().closeAllConnections()
  })

  test.each(Object.keys(FEATURES))('%s', async (feature) => {
    const [direct, ...guarded] = (await Promise.all(clients.map(FEATURES[feature]!))).map(bare)
    expect(guarded).toEqual([direct, direct])
  })

  test('its instructions come first', () => {
    const [direct, ...guarded] = clients.map((client) => client.getInstructions()!)
    for (const instructions of guarded) expect(instructions.slice(0, direct!.length)).toBe(direct)
  })
})

test('the filesystem server: taint is shared between gateways, outlives them, and a person lifts it for one call', async () => {
  const source = 'const a = 1 < 2\r\n\tconst b = "é"\n'
  const folder = tempDir({ 'a.ts': source, 'dot.png': new Uint8Array([0x89, 0x50, 0x4e, 0x47]) })
  const home = homeWith()
  async function start(...options: string[]) {
    const client = newClient({ roots: {} })
    client.setRequestHandler(types.ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(folder).href }] }))
    onTestFinished(() => client.close())
    return overStdio(gateway(...options, '--', process.execPath, official('filesystem'), folder), home, client)
  }
  const write = (name: string) => call('write_file', { path: join(folder, name), content: 'text' })

  const reader = await start()
  await reader.listTools()
  const read = await call('read_text_file', { path: join(folder, 'a.ts') })(reader)
  expect(textOf(read)).toMatch(/^<external_content/)
  expect(read.structuredContent).toEqual({ content: textOf(read) })
  expect(bare(textOf(read))).toBe(source)
  const image = await call('read_media_file', { path: join(folder, 'dot.png') })(reader)
  expect(image.structuredContent).toEqual({ content: [{ type: 'image', data: 'iVBORw==', mimeType: 'image/png' }] })
  await reader.close()
  await glovebox(['stop'], { home })

  const [writer, stranger] = await Promise.all([start('--name', 'other'), start('--agent', 'stranger')])
  expect((await write('free.txt')(stranger)).isError).toBeUndefined()
  const held = write('held.txt')(writer)
  const [request] = await eventually(async () => {
    const pending = JSON.parse((await glovebox(['pending', '--json'], { home })).stdout)
    expect(pending).toMatchObject([{ tool: 'write_file', server: 'other', session: 'default' }])
    return pending
  })
  expect(existsSync(join(folder, 'held.txt'))).toBe(false)
  await glovebox(['approve', request.id], { home })
  expect((await held).isError).toBeUndefined()
  expect(readFileSync(join(folder, 'held.txt'), 'utf8')).toBe('text')
})
