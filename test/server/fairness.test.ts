import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { Capacity, Intake, Share } from '../../src/server/capacity.ts'
import { glovebox } from '../support/cli.ts'
import { tempDir } from '../support/temp.ts'
import { client, embedded, newHome, SEND, serve, taint } from './support.ts'

const LARGE = 'Ferries leave on the hour. '.repeat(20_000)

describe('capacity', () => {
  test.each(['connection', 'session'])('one %s that floods leaves room for another agent', async (flooder) => {
    const home = newHome()
    await embedded(home, { capacity: { requests: 8, bytes: 100_000 } })
    const shared = await client({ home })
    await taint(shared.session('a'))
    const { request = '' } = await shared.session('a').decide(SEND)
    const refusals: string[] = []
    for (let n = 0; n < 12; n++) {
      const child = shared.session(`child-${n}`, { parent: 'a' })
      await child.status().catch(() => {})
      const session = flooder === 'session' ? (await client({ home })).session('a') : child
      session.wait(request, 60_000).catch(({ code }) => refusals.push(code))
    }
    await expect.poll(() => refusals, { timeout: 10_000 }).toEqual(Array(8).fill('ERR_BUSY'))
    expect(await (await client({ home })).session('b').decide(SEND)).toMatchObject({ outcome: 'allow' })
  })

  test('a session has one share, over any number of connections', () => {
    const capacity = new Capacity({ requests: 4, bytes: 1000 })
    const charge = (session: string) => new Intake(capacity, new Share()).charge(session)
    charge('a')
    charge('a')
    expect(() => charge('a')).toThrow('capacity')
    charge('b')
  })

  test('large requests leave room for small ones, and all of it comes back', () => {
    const capacity = new Capacity({ requests: 100, bytes: 1000 })
    const held = [500, 500, 250, 10].map((bytes) => {
      const intake = new Intake(capacity, new Share())
      intake.add(Buffer.alloc(bytes))
      return intake
    })
    expect(capacity).toMatchObject({ requests: 3, bytes: 760, shed: 1 })
    held[3]?.charge('a')
    for (const intake of [...held, ...held]) intake.release()
    expect(capacity).toMatchObject({ requests: 0, bytes: 0, sessions: new Map() })
  })
})

describe('a large request', () => {
  test('is answered like a small one, taints at once, and is in the receipts', async () => {
    const home = newHome()
    const { child, exited } = await serve(home)
    const session = (await client({ home })).session('a')
    expect(await session.decide(SEND)).toMatchObject({ outcome: 'allow' })
    expect(await session.admit({ tool: 'read_mail', result: `${LARGE}é😀` })).toMatchObject({ result: `${LARGE}é😀` })
    expect(await session.decide(SEND)).toMatchObject({ outcome: 'ask' })
    expect(await session.decide({ ...SEND, args: { ...SEND.args, body: LARGE } })).toMatchObject({ outcome: 'ask' })
    child.kill()
    expect(await exited).toBe(0)
    expect(await glovebox(['audit', 'verify'], { home })).toMatchObject({ code: 0 })
  })

  test("counts against its session's share", async () => {
    const home = newHome()
    await embedded(home, { capacity: { requests: 4, bytes: 10_000_000 } })
    const session = async (id: string) => (await client({ home })).session(id)
    await taint(await session('a'))
    const { request = '' } = await (await session('a')).decide(SEND)
    for (const waiter of [await session('a'), await session('a')]) waiter.wait(request, 60_000).catch(() => {})
    const late = await session('a')
    await expect.poll(() => late.status().catch(({ code }) => code)).toBe('ERR_BUSY')
    expect(await late.hear(LARGE).catch(({ code }) => code)).toBe('ERR_BUSY')
    await (await session('b')).hear(LARGE)
  })

  test("is not read on the server's own thread", async () => {
    const home = newHome()
    await embedded(home)
    const { link } = await client({ home })
    const parse = JSON.parse
    let longest = 0
    JSON.parse = (text, reviver) => {
      longest = Math.max(longest, text.length)
      return parse(text, reviver)
    }
    try {
      await link.request('hear', { session: 'a', text: LARGE })
      await expect(link.request('hear', { session: '', text: LARGE })).rejects.toMatchObject({ code: 'ERR_USAGE' })
    } finally {
      JSON.parse = parse
    }
    expect(longest).toBeLessThan(10_000)
  })

  test("joins the hook's session, whichever thread saw the hook's call", async () => {
    const home = newHome()
    await serve(home)
    const guard = await client({ home })
    // The first is decided before the second thread starts, the next while it runs, the last on it.
    for (const [id, query, result] of [
      ['before', '', LARGE],
      ['during', '', LARGE],
      ['there', LARGE, 'Hello.'],
    ] as const) {
      const hook = guard.session(id, { host: 'claude-code' })
      await hook.decide({ id, tool: 'mcp__mail__read_mail', args: { query } })
      await guard.session('gateway').admit({ joins: id, server: 'mail', tool: 'read_mail', result })
      expect(await hook.status()).toMatchObject({ taint: 'tainted' })
    }
    expect(await guard.session('gateway').status()).toMatchObject({ taint: 'clean' })
  })

  test('from another user cannot vouch for an approval', async () => {
    const [home, socket] = [newHome(), join(tempDir(), 'others.sock')]
    await serve(home, ['--socket', socket])
    const session = (await client({ socket })).session('a')
    await taint(session)
    const asked = await session.decide({ ...SEND, args: { ...SEND.args, body: LARGE }, hostAsks: true })
    expect(asked.request).toBeDefined()
  })
})
