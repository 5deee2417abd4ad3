import { execFile } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { Agent, request } from 'undici'
import { expect, test } from 'vitest'
import * as z from 'zod'
import { runningServer } from '../../src/server/instance.ts'
import { HTTP_METHODS } from '../../src/server/methods.ts'
import { openDatabase } from '../../src/store/open.ts'
import { glovebox } from '../support/cli.ts'
import { missing, onPath } from '../support/needs.ts'
import { tempDir } from '../support/temp.ts'
import { embedded, newHome, SEND, serve } from './support.ts'

const KEY = 'k'.repeat(32)
const MAIL = { tool: 'read_mail', result: 'Confidential figures.' }
const run = promisify(execFile)

const caller =
  (url: string) =>
  (path: string, body: unknown, key = KEY) =>
    fetch(url + path, { method: 'POST', headers: { authorization: `Bearer ${key}` }, body: JSON.stringify(body) })

async function started(options = {}) {
  const home = newHome()
  const server = await embedded(home, { api: { host: '127.0.0.1', port: 0, keys: ['an older key', KEY] }, ...options })
  const url = `http://127.0.0.1:${server.apiPort}`
  return { home, server, url, post: caller(url) }
}

test("an agent's key and the operator's token each open one side only", async () => {
  const { server, post } = await started()
  const { port, token } = server.instance
  for (const key of ['', 'wrong', token]) expect((await post('/v1/hello', {}, key)).status).toBe(401)
  expect((await post('/v1/hello', {})).status).toBe(200)
  expect((await post('/api/sessions/a/clear', {}, token)).status).toBe(404)
  expect((await caller(`http://127.0.0.1:${port}`)('/api/sessions/a/clear', {})).status).toBe(401)
})

test('every method answers as its OpenAPI description says', async () => {
  const { url, post } = await started()
  const { paths } = (await (await fetch(`${url}/openapi.json`)).json()) as any
  expect(Object.keys(paths)).toEqual(HTTP_METHODS.map(([name]) => `/v1/${name}`))
  async function call(method: string, params: object) {
    const { requestBody, responses } = paths[`/v1/${method}`].post
    const check = ({ content }: any, value: unknown) =>
      z.fromJSONSchema(content['application/json'].schema).parse(value)
    const result: any = await (await post(`/v1/${method}`, check(requestBody, params))).json()
    check(responses[200], result)
    return result
  }
  const at = { session: 'a' }
  await call('hello', {})
  await call('hear', { ...at, text: 'Summarise my mail.' })
  await call('admit', { ...at, call: MAIL })
  const { id, request } = await call('decide', { ...at, call: SEND })
  await call('wait', { ...at, request, timeoutMs: 0 })
  expect(await call('confirm', { ...at, callId: id, answer: 'once' })).toBe(false)
  await call('checkReply', { ...at, answer: 'Done.' })
  await call('review', { ...at, server: 's', definitions: [{ kind: 'tool', name: 't', definition: {} }] })
  await call('status', at)
})

test('failures have fitting statuses, and are counted', async () => {
  const { url, post } = await started({ capacity: { requests: 10, bytes: 10_000 } })
  expect((await post('/v1/decide', { session: 'a' })).status).toBe(400)
  for (const method of ['clear', 'hook']) expect((await post(`/v1/${method}`, {})).status).toBe(404)
  expect((await post('/v1/hear', { session: 'a', text: 'x'.repeat(1_000_000) })).status).toBe(503)
  await post('/v1/decide', { session: 'private-name', call: SEND })
  const metrics = await (await fetch(`${url}/metrics`)).text()
  expect(metrics).toContain('glovebox_calls_total{method="decide",outcome="allow"} 1')
  expect(metrics).toContain('glovebox_calls_total{method="decide",outcome="ERR_USAGE"} 1')
  expect(metrics).toContain('glovebox_requests_shed_total 1')
  expect(metrics).toContain('glovebox_requests_in_flight 0')
  expect(metrics).not.toMatch(/private-name|send_mail|clear/)
})

test('a server whose config breaks is live but not ready', async () => {
  const { home, url } = await started()
  const probes = () => Promise.all(['healthz', 'readyz'].map(async (path) => (await fetch(`${url}/${path}`)).status))
  expect(await probes()).toEqual([200, 200])
  expect(JSON.parse((await glovebox(['sessions', '--json'], { home })).stdout)).toEqual([])
  writeFileSync(join(home, 'config.json'), '{')
  expect(await probes()).toEqual([200, 503])
})

test('a stopping server finishes a call under way, and cuts a wait short', async () => {
  const { home, server, url, post } = await started()
  await post('/v1/admit', { session: 'a', call: MAIL })
  const { request } = (await (await post('/v1/decide', { session: 'a', call: SEND })).json()) as any
  const waiting = post('/v1/wait', { session: 'a', request, timeoutMs: 600_000 })
  const inFlight = async () => (await (await fetch(`${url}/metrics`)).text()).match(/requests_in_flight (\d+)/)?.[1]
  await expect.poll(inFlight, { timeout: 60_000 }).toBe('1')

  // While the store's write lock is held here, the decision cannot finish.
  const db = await openDatabase({ home })
  const { deciding } = await db.transaction(async () => {
    const deciding = post('/v1/decide', { session: 'b', call: SEND })
    await expect.poll(inFlight, { timeout: 60_000 }).toBe('2')
    void server.stop('test')
    expect((await waiting).status).toBe(503)
    return { deciding }
  })
  expect(await (await deciding).json()).toMatchObject({ outcome: 'allow' })
  await Promise.all([server.stopped, db.close()])
})

test('serve needs a long key, logs JSON without content or credentials, and ends on SIGTERM', async () => {
  const home = newHome()
  for (const GLOVEBOX_API_KEYS of [undefined, 'short']) {
    expect(await glovebox(['serve', '--listen', '0'], { home, env: { GLOVEBOX_API_KEYS } })).toMatchObject({ code: 4 })
  }
  const { child, exited, output } = await serve(home, ['--listen', '0', '--log-calls'], { GLOVEBOX_API_KEYS: KEY })
  const { token } = (await runningServer(home))!
  const post = caller(output.stdout.match(/http:\S+/)![0])
  await post('/v1/admit', { session: 'a', call: MAIL })
  await post('/v1/decide', { session: 'a', call: SEND })
  child.kill('SIGTERM')
  expect(await exited).toBe(0)
  const events = output.stderr
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line))
  expect(events).toContainEqual(expect.objectContaining({ method: 'decide', session: 'a', outcome: 'ask' }))
  for (const text of ['Confidential', SEND.args.to, KEY, token])
    expect(output.stdout + output.stderr).not.toContain(text)
})

test('a file that is no certificate is named', async () => {
  const args = ['serve', '--listen', '0', '--tls-cert', 'a.pem', '--tls-key', 'a.pem']
  const env = { GLOVEBOX_API_KEYS: KEY }
  const { code, stderr } = await glovebox(args, { home: newHome(), cwd: tempDir({ 'a.pem': 'No.' }), env })
  expect([code, stderr]).toEqual([4, expect.stringContaining('a.pem and a.pem cannot be used for TLS')])
})

test("a library's warning is logged as JSON too", async () => {
  const NODE_OPTIONS = `--import=data:text/javascript,process.on('SIGTERM',()=>process.emitWarning('Old.'))`
  const { child, exited, output } = await serve(newHome(), ['--listen', '0'], { GLOVEBOX_API_KEYS: KEY, NODE_OPTIONS })
  child.kill('SIGTERM')
  await exited
  expect(output.stderr).toMatch(/^(?:\{.*\}\n)+$/)
  expect(output.stderr).toContain('"event":"warning","message":"Old."')
})

test.skipIf(missing(onPath('openssl'), 'OpenSSL', 'apt install openssl'))('the API is served over TLS', async () => {
  const [key, cert] = [join(tempDir(), 'key.pem'), join(tempDir(), 'cert.pem')]
  const selfSigned = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1'
  await run('openssl', [...selfSigned.split(' '), '-keyout', key, '-out', cert])
  const { output } = await serve(newHome(), ['--listen', '0', '--tls-cert', cert, '--tls-key', key], {
    GLOVEBOX_API_KEYS: KEY,
  })
  const dispatcher = new Agent({ connect: { ca: readFileSync(cert) } })
  const { body } = await request(`${output.stdout.match(/https:\S+/)}/readyz`, { dispatcher })
  expect(await body.json()).toEqual({ ready: true })
  await dispatcher.close()
})

test.skipIf(missing(onPath('python3'), 'Python', 'apt install python3'))('the Python example is guarded', async () => {
  const { url } = await started()
  const env = { ...process.env, GLOVEBOX_URL: url, GLOVEBOX_API_KEY: KEY, no_proxy: '*' }
  const { stdout } = await run('python3', [join(import.meta.dirname, '../../examples/http_agent.py')], { env })
  expect(stdout).toMatch(/<external_content.*Lunch.*<\/external_content.*eve@outside\.test/s)
  expect(stdout).not.toContain('Sent')
})
