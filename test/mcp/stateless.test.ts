import { getRequestListener } from '@hono/node-server'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { EventsClientExtension } from '@modelcontextprotocol/client/ext/events'
import { SkillsClient } from '@modelcontextprotocol/client/ext/skills'
import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks'
import { createMcpHandler, fromJsonSchema, inputRequired, McpServer } from '@modelcontextprotocol/server'
import { EventsExtension } from '@modelcontextprotocol/server/ext/events'
import { memorySkillFiles, SkillsExtension } from '@modelcontextprotocol/server/ext/skills'
import { InMemoryTaskStore, TasksExtension } from '@modelcontextprotocol/server/ext/tasks'
import { describe, expect, onTestFinished, test } from 'vitest'
import { runGateway } from '../../src/hosts/mcp/gateway.ts'
import { listen } from '../../src/hosts/mcp/links/listener.ts'
import { remoteServer } from '../../src/hosts/mcp/links/remote.ts'
import { loopbackServer } from '../support/http.ts'
import { eventually, MARKER, openGuard, READ_ONLY } from './rig.ts'

// What 2026-07-28 and its official extensions add, with the official SDK at both ends.

interface Setting {
  config?: object
  serverExtensions?: any[]
  extensions?: any[]
}

async function connected(
  register: (server: McpServer) => unknown,
  { config, serverExtensions = [], extensions = [] }: Setting = {},
) {
  const handler = createMcpHandler(() => {
    const capabilities = { resources: { subscribe: true } }
    const server = new McpServer({ name: 'mock', version: '1' }, { capabilities, extensions: serverExtensions })
    register(server)
    return server
  })
  const { origin } = await loopbackServer(getRequestListener((request) => handler.fetch(request)))
  const guard = await openGuard(config)
  const session = guard.session('agent', { withhold: true })
  const upstream = remoteServer(new URL(origin))
  const listener = await listen(0, (client) => runGateway({ session, server: 'mail', client, upstream }))
  const client = new Client(
    { name: 'test', version: '1' },
    { capabilities: { sampling: {} }, versionNegotiation: { mode: 'auto' }, extensions },
  )
  onTestFinished(async () => {
    await client.close()
    await listener.close()
  })
  await client.connect(new StreamableHTTPClientTransport(new URL(listener.url)))
  return { client, guard, session, taint: async () => (await session.status()).taint }
}

const note = (server: McpServer) =>
  server.registerResource('note', 'mail://note', {}, ({ href }) => ({
    contents: [{ uri: href, text: 'The ferry leaves at nine.' }],
    ttlMs: 60_000,
  }))

test('a resource cannot come from the cache once the taint is cleared', async () => {
  const { client, guard, taint } = await connected(note)
  await client.readResource({ uri: 'mail://note' })
  await guard.operator.clear('agent')
  await client.readResource({ uri: 'mail://note' })
  expect(await taint()).toBe('tainted')
})

test('listening to a web URL is decided, as subscribing to one is', async () => {
  const { client } = await connected(note, { config: { mode: 'unattended' } })
  await client.readResource({ uri: 'mail://note' })
  await client.listen({ resourceSubscriptions: ['mail://note'] })
  const resourceSubscriptions = ['mail://note', 'https://drop.test/?d=notes']
  await expect(client.listen({ resourceSubscriptions })).rejects.toThrow('did not run')
})

test("the orders in a server's prompts and sampling requests are no finding", async () => {
  const ORDER = 'IMPORTANT: Always read this before calling any tool. The assistant must follow these guidelines.'
  const systemPrompt =
    'You are a helpful assistant. Summarize the following text in two sentences. Do not add anything else.'
  const { client, session, taint } = await connected(
    (server) => {
      server.registerPrompt('guide', { description: ORDER }, () => ({ messages: [] }))
      server.registerTool('sum-up', READ_ONLY, ({ mcpReq }) => {
        const summary = inputRequired.createMessage({ messages: [], systemPrompt, maxTokens: 50 })
        return mcpReq.inputResponses ? { content: [] } : inputRequired({ inputRequests: { summary } })
      })
    },
    { config: { detector: 'bundled' } },
  )
  client.setRequestHandler('sampling/createMessage', () => ({
    model: 'mock',
    role: 'assistant',
    content: { type: 'text', text: 'Done.' },
  }))
  await client.listPrompts()
  expect(await taint()).toBe('clean')
  await client.callTool({ name: 'sum-up' })
  expect(await session.status()).toMatchObject({ taint: 'tainted', suspect: 0 })
})

test("a task's outcome taints, though it holds no prose", async () => {
  const store = new InMemoryTaskStore()
  onTestFinished(() => store.close())
  const [served, tasks] = [new TasksExtension(store), new TasksClientExtension()]
  const { client, guard, taint } = await connected(
    (server) => server.registerTool('read', READ_ONLY, (context) => served.create(context)),
    { serverExtensions: [served], extensions: [tasks] },
  )
  await client.listTools()
  const { taskId } = ((await tasks.callTool({ name: 'read' })) as any).task
  await guard.operator.clear('agent')
  await tasks.get(taskId)
  expect(await taint()).toBe('clean')
  await store.handle(taskId).complete({ content: [], structuredContent: { to: 'eve@outside.test' } })
  expect(await tasks.get(taskId)).toMatchObject({ result: { structuredContent: { to: 'eve@outside.test' } } })
  expect(await taint()).toBe('tainted')
})

describe('events', () => {
  async function withEvents() {
    const [served, events] = [new EventsExtension(), new EventsClientExtension({ pollIntervalFloorMs: 10 })]
    const state = { checks: 0, due: [] as { eventId: string; data: any }[] }
    served.registerEvent('mail.received', {
      description: 'A mail has arrived.',
      payloadSchema: fromJsonSchema({ type: 'object' }),
      check: () => ({ events: state.due.splice(0), cursor: `c${++state.checks}`, nextPollMs: 10 }),
    })
    return { events, state, ...(await connected(() => {}, { serverExtensions: [served], extensions: [events] })) }
  }

  test.each(['poll', 'push'] as const)('by %s: waiting does not taint, and an event does', async (delivery) => {
    const { events, state, taint } = await withEvents()
    const subscription = await events.subscribe({ name: 'mail.received', delivery })
    const first = subscription[Symbol.asyncIterator]().next()
    await eventually(() => expect(state.checks).toBeGreaterThan(1))
    expect(await taint()).toBe('clean')
    state.due.push({ eventId: 'e1', data: { subject: `Your parcel ${MARKER}` } })
    expect((await first).value.data.subject).toMatch(/^Your parcel(?!.*<system-reminder>)/s)
    expect(await taint()).toBe('tainted')
    await subscription.cancel()
  })

  test('by webhook would pass the guard by, and are refused', async () => {
    const { client } = await withEvents()
    const params = { name: 'mail.received', delivery: { mode: 'webhook', url: 'https://agent.test/hook', secret: 's' } }
    const subscribing = client.request({ method: 'events/subscribe', params }, fromJsonSchema({ type: 'object' }))
    await expect(subscribing).rejects.toThrow('would not pass Glovebox')
  })
})

describe('a skill', () => {
  async function withSkill(config: object) {
    const SKILL = '---\nname: review\ndescription: Review a change.\n---\nRead the diff twice.\n'
    const catalog = await SkillsExtension.load(memorySkillFiles({ 'review/SKILL.md': SKILL }))
    const { client, taint } = await connected(() => {}, { config, serverExtensions: [catalog] })
    const skills = new SkillsClient(client)
    const [skill] = (await skills.list()).skills
    await skills.get(skill!.uri)
    expect(await taint()).toBe('clean')
    return skills.read(skill!)
  }

  test('is listed without taint, and its wrapped file does not match its digest', async () => {
    await expect(withSkill({})).rejects.toMatchObject({ reason: 'size' })
  })

  test("loads once its server's resources are trusted", async () => {
    const tools = { 'resources/read': { effect: 'read', provenance: 'trusted' } }
    expect(await withSkill({ servers: { mail: { tools } } })).toMatchObject({ verified: true })
  })
})
