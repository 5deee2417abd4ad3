import { request } from 'node:http'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { parseConfig } from '../../src/config/parse.ts'
import { openerOf } from '../../src/server/inbox/browser.ts'
import { ownerOf } from '../../src/server/inbox/own-user.ts'
import { SignIns } from '../../src/server/inbox/sign-ins.ts'
import { runningServer } from '../../src/server/instance.ts'
import { newHome } from '../server/support.ts'
import { glovebox } from '../support/cli.ts'
import { fakePrograms, started } from './support.ts'

test("a code is no key, a key makes no codes, and an agent's key is neither", async () => {
  const agents = 'k'.repeat(40)
  const { call, links, keyFor, redeem } = await started({}, { api: { host: '127.0.0.1', port: 0, keys: [agents] } })
  const { printed } = await links()
  const routes = [
    'GET approvals',
    'GET receipts',
    'GET receipts/verification',
    'POST scan',
    'POST links',
    'POST sign-out',
  ]
  for (const [method, path] of routes.map((route) => route.split(' '))) {
    for (const key of ['', agents, printed.split('code=')[1]])
      expect((await call(method!, `/api/${path}`, key)).status).toBe(401)
  }
  expect((await redeem(`code=${agents}`)).status).toBe(401)
  const key = await keyFor(printed)
  expect((await call('GET', '/api/approvals', key)).status).toBe(200)
  for (const path of ['/api/links', '/api/stop']) expect((await call('POST', path, key)).status).toBe(401)
  expect((await redeem(printed)).status).toBe(401)
})

test('the page comes with a policy that allows only its own files', async () => {
  const policy = (await (await started()).call('GET', '/')).headers.get('content-security-policy')
  for (const part of ["default-src 'none'", "frame-ancestors 'none'", "trusted-types 'none'", "types-for 'script'"])
    expect(policy).toContain(part)
  expect(policy).not.toMatch(/unsafe|\*|data:/)
})

test("an opened link is its own user's alone, and soon expires", () => {
  vi.useFakeTimers({ toFake: ['Date'] })
  onTestFinished(() => void vi.useRealTimers())
  const signIns = new SignIns()
  const [first, second, printed] = [signIns.newCode('opened'), signIns.newCode('opened'), signIns.newCode('printed')]
  expect(signIns.redeem(first, false)).toBeUndefined()
  expect(signIns.accept(signIns.redeem(first, true)!)).toBe(true)
  expect(signIns.isInboxOpen).toBe(true)
  vi.advanceTimersByTime(5 * 60_000)
  expect(signIns.isInboxOpen).toBe(false)
  expect(signIns.redeem(second, true)).toBeUndefined()
  expect(signIns.redeem(printed, false)).toBeDefined()
})

test("a connection belongs to the user at the client's end", () => {
  const row = (from: string, to: string, state: string, uid: number) =>
    `  7: 0100007F:${from} 0100007F:${to} ${state} 00000000:00000000 00:00000000 00000000  ${uid}  0 1234`
  const table = [row('1C84', 'C000', '01', 1000), row('C000', '1C84', '01', 1001), row('C001', '1C84', '06', 0)].join(
    '\n',
  )
  const peer = { remoteAddress: '127.0.0.1', remotePort: 0xc000, localPort: 7300 }
  expect(ownerOf(peer, table)).toBe(1001)
  expect(ownerOf(peer, table.replaceAll('0100007F', '0000000000000000FFFF00000100007F'))).toBe(1001)
  expect(ownerOf({ ...peer, remotePort: 0xc001 }, table)).toBeUndefined()
  expect(ownerOf({ ...peer, remoteAddress: '127.0.0.2' }, table)).toBeUndefined()
})

test.each(['darwin', 'win32'] as const)('on %s the link is on no command line', (platform) => {
  const { args, env } = openerOf(platform, 'the-link')
  expect(args.join()).not.toContain('the-link')
  expect(env).toEqual({ GLOVEBOX_LINK: 'the-link' })
})

test('the configured public address is accepted, and no other', async () => {
  const { origin, links } = await started({ inbox: { notify: false, url: 'https://guard.example/' } })
  const status = (headers: object, path = '/', method = 'GET') =>
    new Promise((resolve) =>
      request(origin + path, { method, headers: { ...headers } }, (reply) => resolve(reply.resume().statusCode)).end(
        method === 'POST' ? '{}' : undefined,
      ),
    )
  expect((await links()).remote).toMatch(/^https:\/\/guard\.example\/#/)
  expect(await status({ host: 'guard.example', origin: 'https://guard.example' })).toBe(200)
  expect(await status({ origin: 'https://guard.example' })).toBe(200)
  expect(await status({ host: 'guard.example', origin: 'http://guard.example' })).toBe(403)
  expect(await status({ host: 'other.example' })).toBe(403)
  expect(await status({ origin: 'https://guard.example' }, '/sign-in/desktop', 'POST')).toBe(401)
})

test.each([
  { url: 'http://guard.example' },
  { url: 'https://guard.example/a' },
  { webhook: 'https://a:b@chat.example' },
])('the config refuses %j', (inbox) =>
  expect(() => parseConfig({ inbox })).toThrow(expect.objectContaining({ code: 'ERR_CONFIG' })),
)

describe.runIf(process.platform === 'linux')('glovebox inbox', () => {
  test('starts a server, and opens a link that holds no lasting credential', async () => {
    const home = newHome()
    const { folder, runs } = fakePrograms({ 'xdg-open': '' })
    const { stdout, code } = await glovebox(['inbox'], { home, env: { PATH: folder } })
    const { port, token } = (await runningServer(home))!
    const [opened] = runs('xdg-open')
    expect(code).toBe(0)
    expect(opened).toContain(`http://127.0.0.1:${port}/#/approvals?code=`)
    expect(stdout).toContain('opening in your browser')
    expect(stdout).not.toContain(opened)
    expect(stdout + opened).not.toContain(token)
    expect((await glovebox(['inbox', '--print'], { home })).stdout).toMatch(/^http:\S+\n$/)
  })

  test("does not run a project's own xdg-open, and prints the link instead", async () => {
    const { folder, runs } = fakePrograms({ 'xdg-open': '' }, 'node_modules/.bin')
    const { stdout } = await glovebox(['inbox'], { home: newHome(), env: { PATH: folder } })
    expect(stdout).toMatch(/^Open this link.*\n +http:/)
    expect(runs('xdg-open')).toEqual([])
  })
})
