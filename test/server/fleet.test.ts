import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { openStore } from '../../src/store/open.ts'
import { onPostgres } from '../store/backends.ts'
import { entry } from '../store/contract.ts'
import { glovebox } from '../support/cli.ts'
import { Fleet } from '../support/fleet.ts'
import { client, embedded, newHome, SEND, taint } from './support.ts'

const UNHARMED = { escaped: 0, lost: 0, verifies: true }

test('a server on SQLite that is killed under load loses nothing that it acknowledged', async () => {
  const fleet = new Fleet(undefined, 1)
  onTestFinished(async () => void (await fleet.stop()))
  await fleet.start()
  expect(await fleet.survive(() => fleet.stop().then(() => fleet.start()))).toMatchObject(UNHARMED)
})

onPostgres((cluster) => {
  let fleet: Fleet
  beforeAll(async () => {
    fleet = new Fleet(await cluster().newDatabase(), 3)
    await fleet.start()
  })
  afterAll(() => fleet.stop())

  test('taint written through one server holds on the very next call through another', async () => {
    expect(await fleet.taintHolds(150)).toBe(150)
  })

  test('an approval raced through all three is used once', async () => {
    for (let round = 0; round < 3; round++) expect(await fleet.raceApproval()).toBe(1)
  })

  test('killing a server under load loses nothing', async () => {
    const result = await fleet.survive(() =>
      fleet
        .at(1)
        .kill()
        .then(() => fleet.at(1).start()),
    )
    expect(result).toMatchObject(UNHARMED)
    expect(result.refused).toBeGreaterThan(0)
  })

  test('while PostgreSQL is down every call is refused, and afterwards nothing is lost', async () => {
    const result = await fleet.survive(async () => {
      await cluster().crash()
      try {
        for (const member of fleet.members) expect(await member.send('clean')).toMatchObject({ outcome: 'deny' })
      } finally {
        await cluster().start()
      }
    })
    expect(result).toMatchObject(UNHARMED)
  })

  test('a home moves with its taint, requests and receipts, and its running server follows', async () => {
    const [home, url] = [newHome(), await cluster().newDatabase()]
    await embedded(home)
    const session = (await client({ home })).session('a')
    await taint(session)
    const { request } = await session.decide(SEND)
    const head = (await glovebox(['audit', 'head'], { home })).stdout
    const leftBehind = await openStore({ home })
    onTestFinished(() => leftBehind.close())

    expect(await glovebox(['store', 'move', url], { home })).toMatchObject({ code: 0 })
    const elsewhere = { home: newHome({ store: url }) }
    expect(await glovebox(['approve', request!], elsewhere)).toMatchObject({ code: 0 })
    expect([(await session.decide(SEND)).outcome, (await session.decide(SEND)).outcome]).toEqual(['allow', 'ask'])
    expect(await glovebox(['audit', 'verify', '--head', head], elsewhere)).toMatchObject({ code: 0 })
    await expect(leftBehind.append(entry('late', 1))).rejects.toThrow('moved to PostgreSQL')
  })

  test('a move can be repeated, and one that would mix two histories changes nothing', async () => {
    const url = await cluster().newDatabase()
    const [first, second] = [newHome(), newHome()]
    for (const home of [first, second]) {
      const store = await openStore({ home })
      await Promise.all([store.append(entry(home, 1)), store.append(entry('shared', 1, home))])
      await store.close()
    }
    const config = readFileSync(join(second, 'config.json'))
    for (let round = 0; round < 2; round++) {
      writeFileSync(join(first, 'config.json'), config)
      expect(await glovebox(['store', 'move', url], { home: first })).toMatchObject({ code: 0 })
    }
    expect(await glovebox(['store', 'move', url], { home: second })).toMatchObject({ code: 4 })
    expect(readFileSync(join(second, 'config.json'))).toEqual(config)
    const shared = await openStore({ home: first, url })
    expect(await shared.streams(second)).toEqual([])
    await shared.close()
  })
})
