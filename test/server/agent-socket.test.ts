import { once } from 'node:events'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { OPERATOR_ROUTES } from '../../src/server/operator-api.ts'
import { tempDir } from '../support/temp.ts'
import { client, embedded, newHome, rawSocket, SEND, taint } from './support.ts'

async function started(options = {}) {
  const home = newHome()
  await embedded(home, options)
  return { home, session: (await client({ home })).session('a'), ...(await rawSocket(home)) }
}

test('a remote session has every method of a local one', async () => {
  const { session } = await started()
  await session.hear('Summarise my mail.')
  expect(await taint(session)).toMatchObject({ external: true, withheld: false })
  expect(await session.status()).toMatchObject({ id: 'a', taint: 'tainted', sources: 1 })
  const parked = await session.decide(SEND)
  expect(await session.wait(parked.request!, 1)).toBeUndefined()
  const asked = await session.decide({ ...SEND, args: { to: 'bob@outside.test', body: 'hi' }, hostAsks: true })
  expect(await session.confirm(asked.id, 'once')).toBe(true)
  expect(await session.checkReply('Line\u2028separator, 😀.')).toBe('Line\u2028separator, 😀.')
  const definition = { name: 'clock', description: 'Tells the time.' }
  expect(await session.review('s', [{ kind: 'tool', name: 'clock', definition }])).toMatchObject([{ status: 'pinned' }])
})

test('a wait ends when its client has gone, but not when the client has only shut its side', async () => {
  const ended: unknown[] = []
  const log = (_event: string, fields?: { method?: string }) => fields?.method === 'wait' && ended.push(fields)
  const { session, socket } = await started({ logCalls: true, log })
  await taint(session)
  const { request } = await session.decide(SEND)
  socket.end(`${JSON.stringify({ id: 1, method: 'wait', params: { session: 'a', request, timeoutMs: 600_000 } })}\n`)
  await session.wait(request!, 500)
  expect(ended).toHaveLength(1)
  socket.destroy()
  await expect.poll(() => ended, { timeout: 30_000 }).toHaveLength(2)
  expect(await session.wait(request!, 600_000, AbortSignal.timeout(10))).toBeUndefined()
})

test('a slow request does not hold up the next on the same socket', async () => {
  const { session, socket, ask } = await started()
  await taint(session)
  const { request } = await session.decide(SEND)
  socket.write(`${JSON.stringify({ id: 1, method: 'wait', params: { session: 'a', request, timeoutMs: 60_000 } })}\n`)
  expect(await ask({ id: 2, method: 'hello' })).toMatchObject({ id: 2 })
})

test('a request may come byte by byte, and the client may shut its side', async () => {
  const { socket, next } = await started()
  for (const byte of Buffer.from('{"method":"status","params":{"session":"é😀"},"id":7}\r\n')) {
    await new Promise((resolve) => socket.write(Uint8Array.of(byte), resolve))
  }
  socket.end()
  expect(await next()).toMatchObject({ id: 7, result: { id: 'é😀' } })
})

test('bad input gets an error, and the connection stays usable', async () => {
  const { ask } = await started()
  const decide = (call: unknown, session: unknown = 'a') => ({ id: 1, method: 'decide', params: { session, call } })
  for (const bad of ['', 'garbage', 'null', '[]', '{"id":1}', decide(null), decide({ tool: 5 }), decide(SEND, '')]) {
    expect(await ask(bad)).toMatchObject({ error: { code: 'ERR_USAGE' } })
  }
  expect((await ask(decide({ ...SEND, approved: true }))).error.hint).toContain('approved')
  expect(await ask(decide(SEND))).toMatchObject({ result: { outcome: 'allow' } })
})

test("the operator's methods are not on the agent's socket", async () => {
  const { ask } = await started()
  for (const method of [...Object.keys(OPERATOR_ROUTES), 'stop', 'constructor', '__proto__']) {
    expect(await ask({ id: 1, method })).toMatchObject({ error: { code: 'ERR_NOT_FOUND' } })
  }
})

test('past its capacity the server refuses, and then recovers', async () => {
  const { session, socket, next, ask } = await started({ capacity: { requests: 4, bytes: 100_000 } })
  expect(await session.admit({ tool: 'read_mail', result: 'x'.repeat(1_000_000) })).toMatchObject({
    withheld: true,
    text: expect.stringContaining('capacity'),
  })
  socket.write([1, 2, 3].map((id) => `{"id":${id},"method":"hello"}\n`).join(''))
  const replies = [await next(), await next(), await next()].sort((a, b) => a.id - b.id)
  expect(replies.map(({ error }) => error?.code)).toEqual([undefined, undefined, 'ERR_BUSY'])
  expect(await ask({ id: 4, method: 'hello' })).toHaveProperty('result')
})

test('a request that is dropped halfway gives its share back', async () => {
  const { session, socket } = await started({ capacity: { requests: 1, bytes: 100_000 } })
  const outcome = async () => (await session.decide({ tool: 'read_mail' })).outcome
  socket.write('{"id":1,')
  await expect.poll(outcome).toBe('deny')
  socket.destroy()
  await expect.poll(outcome).toBe('allow')
})

test('a call that cannot be written as JSON is refused', async () => {
  const { session } = await started()
  expect(await session.decide({ tool: 'read_mail', args: { n: 1n } })).toMatchObject({ outcome: 'deny' })
})

test.each(['garbage\n', 'null\n', '{"id":1}\n', '{"id":1,"res'])(
  'a server that writes %j is not believed',
  async (text) => {
    const socket = join(tempDir(), 'fake.sock')
    const fake = createServer((peer) => peer.once('data', () => peer.end(text))).listen(socket)
    onTestFinished(() => void fake.close())
    await once(fake, 'listening')
    expect(await (await client({ socket })).session('a').decide(SEND)).toMatchObject({ outcome: 'deny' })
  },
)
