import { once } from 'node:events'
import { existsSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { runningServer } from '../../src/server/instance.ts'
import { agentSocketOf } from '../../src/server/socket-path.ts'
import { glovebox } from '../support/cli.ts'
import { tempDir } from '../support/temp.ts'
import { CONFIG, client, embedded, newHome, rawSocket, SEND, serve, stopAfterTest, taint } from './support.ts'

const pidOf = async (home: string) => (await (await client({ home })).link.request('hello', {})).pid

test('clients that start at once end with one server, and share its taint', async () => {
  const home = newHome()
  expect(new Set(await Promise.all([pidOf(home), pidOf(home), pidOf(home)])).size).toBe(1)
  await taint((await client({ home })).session('a'))
  expect(await (await client({ home })).session('a').decide(SEND)).toMatchObject({ outcome: 'ask' })
})

test('a killed server, whose socket is left behind, is replaced at the next call', async () => {
  const home = newHome()
  const session = (await client({ home })).session('a')
  await taint(session)
  const killed = await pidOf(home)
  process.kill(killed, 'SIGKILL')
  expect(existsSync(agentSocketOf(home))).toBe(true)
  expect(await session.decide(SEND)).toMatchObject({ outcome: 'ask' })
  expect(await pidOf(home)).not.toBe(killed)
})

test('a home whose path is too long for a socket keeps its socket inside', async () => {
  const home = stopAfterTest(join(tempDir(), 'é'.repeat(70), 'with space'))
  await pidOf(home)
  expect(statSync(agentSocketOf(home)).isSocket()).toBe(true)
})

test('a server that started on demand leaves once nobody is connected', async () => {
  const home = newHome({ server: { idleSeconds: 1 } })
  const server = await embedded(home, { onDemand: true })
  const { socket, ask } = await rawSocket(home)
  await new Promise((resolve) => setTimeout(resolve, 2000))
  expect(await ask({ id: 1, method: 'hello' })).toHaveProperty('result')
  socket.destroy()
  await server.stopped
  expect(existsSync(agentSocketOf(home))).toBe(false)
})

test('a server leaves when its home is removed', async () => {
  const home = newHome()
  const server = await embedded(home)
  rmSync(home, { recursive: true })
  await server.stopped
  expect(existsSync(home)).toBe(false)
})

test.each([0, 300_000])(
  'an older server makes way for a newer client, unless a person started it (%i)',
  async (size) => {
    const home = newHome()
    const params = { session: 'a', text: 'x'.repeat(size) }
    const hello = async (version: string) => (await rawSocket(home)).ask({ id: 1, method: 'hear', params, version })
    const onDemand = await embedded(home, { onDemand: true })
    expect(await hello('0.0.9')).toHaveProperty('result')
    expect(await hello('999.0.0')).toMatchObject({ error: { code: 'ERR_GUARD_UNREACHABLE' } })
    await onDemand.stopped
    await embedded(home)
    expect(await hello('999.0.0')).toHaveProperty('result')
  },
)

test('a request that a leaving server turns down goes to a new one', async () => {
  const home = newHome()
  const leaving = createServer((peer) => {
    leaving.close()
    peer.once('data', () => peer.end('{"id":1,"error":{"code":"ERR_GUARD_UNREACHABLE","message":""}}\n'))
  })
  await once(leaving.listen(agentSocketOf(home)), 'listening')
  expect(await pidOf(home)).toBe((await runningServer(home))?.pid)
})

test('a config that is broken at the start refuses and withholds, and says why', async () => {
  const home = newHome({ mood: 'auto' })
  const failures: unknown[] = []
  const session = (await client({ home, onFailure: (failure) => failures.push(failure) })).session('a')
  const decision = await session.decide({ tool: 'read_mail' })
  expect(decision).toMatchObject({ outcome: 'deny', message: expect.stringContaining('config.json') })
  expect(decision.reasons[0]?.message).toContain('mood')
  expect(failures).toMatchObject([{ code: 'ERR_CONFIG' }])
  const admitted = await session.admit({ tool: 'read_mail', parts: [{ value: 'secret' }, { value: 'secret' }] })
  expect(admitted).toMatchObject({ withheld: true, parts: [{}, {}] })
  expect(JSON.stringify(admitted)).not.toContain('secret')
  expect(await glovebox(['serve'], { home })).toMatchObject({ code: 4, stderr: expect.stringContaining('mood') })
})

test('an edited config holds from the very next call', async () => {
  const home = newHome()
  await embedded(home)
  const session = (await client({ home })).session('a')
  const outcomeWith = async (text: string) => {
    writeFileSync(join(home, 'config.json'), text)
    return (await session.decide(SEND)).outcome
  }
  await taint(session)
  expect(await outcomeWith(JSON.stringify({ ...CONFIG, mode: 'never' }))).toBe('allow')
  expect(await outcomeWith('{ "mode": ')).toBe('deny')
  expect(await outcomeWith(JSON.stringify(CONFIG))).toBe('ask')
})

test("a service's socket is used as it is, and no server is started in its place", async () => {
  const socket = join(tempDir(), 'agent.sock')
  const unused = join(tempDir(), 'home')
  const session = (await client({ home: unused, socket })).session('a')
  expect(await session.decide({ tool: 'read_mail' })).toMatchObject({ outcome: 'deny' })
  await embedded(newHome(), { socket })
  expect(await session.decide({ tool: 'read_mail' })).toMatchObject({ outcome: 'allow' })
  expect(existsSync(unused)).toBe(false)
})

test("something else in the socket's place is left alone", async () => {
  const home = newHome()
  mkdirSync(agentSocketOf(home))
  await expect(pidOf(home)).rejects.toMatchObject({ code: 'ERR_HOME' })
})

test('serve takes over from a server that started on demand, and a wait carries on', async () => {
  const home = newHome()
  const session = (await client({ home })).session('a')
  await taint(session)
  const { request } = await session.decide(SEND)
  const waiting = session.wait(request!, 100_000)
  const { child, output } = await serve(home)
  expect(output.stdout).toMatch(/http:\/\/127\.0\.0\.1:\d+\/#\/approvals\?code=[\w-]{43}/)
  expect(await pidOf(home)).toBe(child.pid)
  await glovebox(['approve', request!], { home })
  expect(await waiting).toBe('once')
})

test('a second serve points to the first, and stop ends it', async () => {
  const home = newHome()
  const first = await serve(home)
  const second = await glovebox(['serve'], { home })
  expect(second).toMatchObject({ code: 0, stdout: expect.stringContaining('already running') })
  expect(second.stdout).toContain(first.output.stdout.match(/http:[^#]+/)![0])
  const { port } = (await runningServer(home))!
  expect(await glovebox(['serve', '--port', `${port}`], { home: newHome() })).toMatchObject({
    code: 4,
    stderr: expect.stringContaining(`port ${port}`),
  })
  expect(await glovebox(['stop'], { home })).toMatchObject({ code: 0 })
  expect(await first.exited).toBe(0)
  expect((await glovebox(['stop'], { home })).stdout).toContain('No server')
})
