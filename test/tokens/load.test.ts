import { expect, onTestFinished, test } from 'vitest'
import { Crowd } from '../support/crowd.ts'
import { surviveKills } from '../support/ordeals.ts'

async function started() {
  const crowd = new Crowd()
  onTestFinished(() => crowd.stop())
  await crowd.start(4)
  return crowd
}

test('among honest agents and attackers, none escapes, no call is lost, and each has its receipts', async () => {
  const crowd = await started()
  const { tally } = await crowd.play(await crowd.enlist(120), 32)
  expect(tally).toEqual({ calls: 240, ran: 120, escapes: 0, lost: 0 })
  expect(await crowd.recorded()).toEqual({ calls: 240, ran: 120 })
})

test('SIGKILL loses no taint, approval, spent proof or receipt that was acknowledged', async () => {
  const { acknowledged, lost, verifies } = await surviveKills(await started(), 3)
  expect(Math.min(...Object.values(acknowledged))).toBeGreaterThanOrEqual(3)
  expect({ lost, verifies }).toEqual({ lost: { taints: 0, approvals: 0, proofs: 0, receipts: 0 }, verifies: true })
})
