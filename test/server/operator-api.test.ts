import { request } from 'node:http'
import { json } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { OPERATOR_ROUTES } from '../../src/server/operator-api.ts'
import { client, embedded, newHome, SEND, taint } from './support.ts'

const ID = 'team/a b%'

async function started() {
  const home = newHome()
  const { port, token } = (await embedded(home)).instance
  const call = (method: string, path: string, body?: unknown, headers = {}) =>
    new Promise<{ status?: number; body: any }>((resolve, reject) => {
      const options = { host: '127.0.0.1', port, method, path: `/api${path}` }
      request({ ...options, headers: { authorization: `Bearer ${token}`, ...headers } }, async (response) =>
        resolve({ status: response.statusCode, body: await json(response) }),
      )
        .on('error', reject)
        .end(typeof body === 'string' ? body : JSON.stringify(body))
    })
  const session = (await client({ home })).session(ID)
  await taint(session)
  return { call, port, token, session }
}

test('every route answers 401 without the credential', async () => {
  const { call, token } = await started()
  for (const [method, path] of [...Object.values(OPERATOR_ROUTES), ['POST', '/stop'], ['GET', '/unknown']] as const) {
    for (const authorization of ['', 'Bearer ', 'Bearer wrong', `Bearer ${token}x`]) {
      expect(await call(method, path, undefined, { authorization, cookie: `token=${token}` })).toMatchObject({
        status: 401,
      })
    }
  }
})

test('another Host or Origin is refused even with the credential', async () => {
  const { call, port } = await started()
  const statusWith = async (headers: object) => (await call('GET', '/approvals', undefined, headers)).status
  for (const host of [`outside.test:${port}`, `127.0.0.1.outside.test:${port}`])
    expect(await statusWith({ host })).toBe(403)
  for (const origin of ['http://outside.test', 'null', 'http://127.0.0.1:1'])
    expect(await statusWith({ origin })).toBe(403)
  expect(await statusWith({ host: `localhost:${port}`, origin: `http://localhost:${port}` })).toBe(200)
})

test('a request is listed, approved, and used once', async () => {
  const { call, session } = await started()
  const { request } = await session.decide(SEND)
  expect((await call('GET', '/approvals')).body).toMatchObject([{ id: request, args: SEND.args }])
  expect(await call('POST', `/approvals/${request}`, { answer: 'once' })).toMatchObject({ status: 200 })
  expect((await session.decide(SEND)).outcome).toBe('allow')
  expect((await session.decide(SEND)).outcome).toBe('ask')
})

test('a session is shown and cleared, whatever its id', async () => {
  const { call, session } = await started()
  const path = `/sessions/${encodeURIComponent(ID)}`
  expect((await call('GET', path)).body).toMatchObject({ id: ID, taint: 'tainted' })
  await call('POST', `${path}/clear`)
  expect(await session.status()).toMatchObject({ taint: 'clean' })
})

test('bad requests get a fitting status', async () => {
  const { call } = await started()
  expect((await call('POST', '/approvals/none', { answer: 'once' })).status).toBe(404)
  expect((await call('POST', '/approvals/none', { answer: 'maybe' })).status).toBe(400)
  expect((await call('POST', '/approvals/none', '{')).status).toBe(400)
  expect((await call('POST', '/grants', { tool: 'x'.repeat(1_100_000) })).status).toBe(413)
})
