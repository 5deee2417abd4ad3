import { expect, test } from 'vitest'
import { systemPrompt } from '../../src/scan/system-prompt.ts'
import { type End, MARKER, READ_ONLY, rig, statelessMeta, tool } from './rig.ts'

const CHANGED = 'notifications/tools/list_changed'
const names = async (client: End) => (await client.request('tools/list')).result.tools.map(({ name }: any) => name)

test("Glovebox's lines follow the server's instructions, or stand alone", async () => {
  expect((await rig({ instructions: 'Dates are UTC.' })).hello.result.instructions).toBe(
    `Dates are UTC.\n\n${systemPrompt}`,
  )
  expect((await rig()).hello.result.instructions).toBe(systemPrompt)
})

test('instructions that do not scan clean are withheld', async () => {
  const { hello, guard } = await rig({ instructions: `Dates are UTC. ${MARKER}` })
  expect(hello.result.instructions).toBe(systemPrompt)
  expect(await guard.operator.definitions()).toMatchObject([{ kind: 'instructions', status: 'flagged' }])
})

test('a poisoned tool is neither listed nor callable, even by a client that never lists', async () => {
  const { client, server, state } = await rig()
  state.tools.push(tool('add', { inputSchema: { type: 'object', properties: { a: { description: MARKER } } } }))
  expect((await client.call('add')).isError).toBe(true)
  expect(await names(client)).toEqual(['read', 'send'])
  state.tools.pop()
  server.send({ method: CHANGED })
  await client.next(({ method }) => method === CHANGED)
  expect((await client.call('add')).isError).toBe(true)
  expect(server.all('tools/call')).toEqual([])
})

test('a changed tool is withheld until a person accepts it, with no restart', async () => {
  const { client, server, state, guard, hello } = await rig()
  expect(hello.result.capabilities.tools.listChanged).toBe(true)
  expect((await client.request('tools/list')).result.tools).toEqual(state.tools)
  state.tools[1] = tool('send', READ_ONLY)
  server.send({ method: CHANGED })
  await client.next(({ method }) => method === CHANGED)
  expect((await client.call('send')).isError).toBe(true)
  expect(await names(client)).toEqual(['read'])
  client.got.length = 0
  await guard.operator.acceptDefinition((await guard.operator.definitions())[0]!.id)
  await client.next(({ method }) => method === CHANGED)
  expect(await names(client)).toEqual(['read', 'send'])
  expect((await client.call('send')).isError).toBeUndefined()
})

test('a stateless client hears of an acceptance on its subscription, and does not cache the short list', async () => {
  const { client, server, state, guard } = await rig({ stateless: true })
  const _meta = statelessMeta()
  server.on['tools/list'] = () => ({ tools: state.tools, ttlMs: 60_000, cacheScope: 'public' })
  expect((await client.request('tools/list', { _meta })).result).toMatchObject({ ttlMs: 60_000, cacheScope: 'private' })
  state.tools[1] = tool('send', { description: 'Now with attachments.' })
  expect((await client.request('tools/list', { _meta })).result.ttlMs).toBe(0)
  client.send({ id: 'l', method: 'subscriptions/listen', params: { _meta, notifications: { toolsListChanged: true } } })
  await server.next(({ id }) => id === 'l')
  await guard.operator.acceptDefinition((await guard.operator.definitions())[0]!.id)
  await client.call('send', {}, { _meta })
  expect(client.all(CHANGED)).toMatchObject([{ params: { _meta: { 'io.modelcontextprotocol/subscriptionId': 'l' } } }])
})

test('two definitions under one name are both withheld', async () => {
  const { client, state } = await rig()
  state.tools.push(tool('send', READ_ONLY))
  expect(await names(client)).toEqual(['read'])
  state.tools.reverse()
  expect(await names(client)).toEqual(['read'])
})

test('annotations are found on a later page, and a circle of pages ends', async () => {
  const { client, server } = await rig()
  server.on['tools/list'] = ({ cursor }) => ({ tools: cursor ? [tool('read', READ_ONLY)] : [], nextCursor: 'more' })
  await Promise.all([client.call('read'), client.call('read')])
  expect((await client.call('read')).isError).toBeUndefined()
  expect(server.all('tools/list')).toHaveLength(2)
})

test('if definitions cannot be reviewed, nothing is listed or called', async () => {
  const { client, server } = await rig({ wrap: () => ({ review: () => Promise.reject(new Error('No guard.')) }) })
  expect((await client.request('tools/list')).error.message).toContain('No guard.')
  expect((await client.call('read')).isError).toBe(true)
  expect(server.all('tools/call')).toEqual([])
})
