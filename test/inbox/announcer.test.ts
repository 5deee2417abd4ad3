import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, onTestFinished, test } from 'vitest'
import { Announcer } from '../../src/server/inbox/announcer.ts'
import { notify } from '../../src/server/inbox/desktop.ts'
import { SignIns } from '../../src/server/inbox/sign-ins.ts'
import { LiveGuard } from '../../src/server/live-guard.ts'
import { loadGuard } from '../../src/server/load-guard.ts'
import { newHome } from '../server/support.ts'
import { loopbackServer } from '../support/http.ts'
import { fakeDesktop, obey, PATIENTLY, started } from './support.ts'

const NOTICE = { text: 'Waiting', link: 'http://127.0.0.1:1/' }

describe.runIf(process.platform === 'linux')('desktop notifications', () => {
  test('hold no content and no credential, and a click opens the card signed in', async () => {
    const desktop = fakeDesktop({ 'notify-send': 'echo default', 'xdg-open': '' })
    const { guard, origin, keyFor, call } = await started({ inbox: {} })
    const link = `${origin}/#/approvals/${await obey(guard.session('s'))}`
    await expect.poll(() => desktop.runs('xdg-open'), PATIENTLY).toHaveLength(1)
    expect(desktop.runs('notify-send')).toEqual([
      `--app-name=Glovebox --icon=security-high --action=default=Review -- An agent is waiting for your decision ${link}`,
    ])
    const [opened] = desktop.runs('xdg-open')
    expect(opened).toContain(`${link}?code=`)
    expect((await call('GET', '/api/approvals', await keyFor(opened!))).status).toBe(200)
  })

  test('keep the server until the request is answered, and are then taken down', async () => {
    const desktop = fakeDesktop({ 'notify-send': 'exec sleep 100' })
    const home = newHome()
    const live = new LiveGuard(home, () => loadGuard(home, () => {}))
    const announcer = new Announcer({ live, signIns: new SignIns(), publicOrigin: undefined }, 1, () => {})
    onTestFinished(async () => {
      announcer.stop()
      await announcer.close()
      await live.close()
    })
    expect(announcer.busy()).toBe(false)
    const request = await live.use(({ guard }) => obey(guard.session('s')))
    await expect.poll(() => desktop.runs('notify-send'), PATIENTLY).toHaveLength(1)
    expect(announcer.busy()).toBe(true)
    await live.use(({ guard }) => guard.operator.answer(request, 'no'))
    await expect.poll(() => announcer.busy(), PATIENTLY).toBe(false)
  })

  test.each([
    ['no notify-send', {}, 'gone', 0],
    ['no desktop', { 'notify-send': 'echo Cannot autolaunch D-Bus >&2; exit 1' }, 'gone', 1],
    ['no actions', { 'notify-send': 'echo Actions are not supported by this notifications server >&2' }, 'linked', 1],
    [
      'an old one',
      { 'notify-send': 'case "$3" in --action*) echo "Unknown option $3" >&2; exit 1; esac' },
      'linked',
      2,
    ],
  ])('with %s, nothing fails', async (_, programs, outcome, tries) => {
    const desktop = fakeDesktop(programs)
    expect(await notify(NOTICE, new AbortController().signal)).toBe(outcome)
    expect(desktop.runs('notify-send')).toHaveLength(tries)
  })
})

test('a webhook gets a link and no content, is tried again, and keeps the server from leaving', async () => {
  const bodies: unknown[] = []
  const hook = await loopbackServer(async (request, response) => {
    response.writeHead(bodies.push(await json(request)) === 1 ? 503 : 200).end()
  })
  const inbox = { notify: false, webhook: hook.origin, url: 'https://guard.example' }
  const { guard, server, call } = await started({ inbox, server: { idleSeconds: 4 } }, { onDemand: true })
  const request = await obey(guard.session('s'))
  await expect.poll(() => bodies, PATIENTLY).toHaveLength(2)
  const link = `https://guard.example/#/approvals/${request}`
  const text = `An agent is waiting for your decision: ${link}`
  expect(bodies[1]).toEqual({ event: 'waiting', requests: [request], link, text })
  await sleep(4000)
  expect((await call('GET', '/')).status).toBe(200)
  await guard.operator.answer(request, 'no')
  await server.stopped
})
