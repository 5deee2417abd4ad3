import { expect, onTestFinished, test } from 'vitest'
import type { Session } from '../../src/guard/api.ts'
import { assemble } from '../../src/guard/core.ts'
import { GROUP, type GroupEvent, maySpend } from '../../src/guard/group-state.ts'
import { CHECKPOINT_EVERY, RECENT_ENTRIES } from '../../src/guard/journal.ts'
import { operatorOf } from '../../src/guard/operator.ts'
import { openSession } from '../../src/guard/session.ts'
import { emptyMemory, remember } from '../../src/policy/memory.ts'
import { memoryStore } from '../../src/store/memory.ts'
import { openDatabase } from '../../src/store/open.ts'
import { prove } from '../../src/tokens/proof.ts'
import { glovebox } from '../support/cli.ts'
import { travel } from '../support/clock.ts'
import { guardWith, INBOX, MAIL_TOOLS, mailTo, taintedSession } from '../support/guard.ts'
import { tempDir } from '../support/temp.ts'
import { CLOCK, outcomeOf, readMail, setUp } from '../tokens/support.ts'

const toEve = mailTo('eve@outside.test')

async function databaseOf(home: string) {
  const db = await openDatabase({ home })
  onTestFinished(() => db.close())
  return db
}

async function decideMany(session: Session, times: number) {
  for (let n = 0; n < times; n++) await session.decide(CLOCK)
}

test('a long session takes bounded room, and every process comes to the same state', async () => {
  const store = memoryStore()
  const start = () => assemble({ home: tempDir(), config: { detector: 'none', tools: MAIL_TOOLS }, store, log() {} })
  const [busy, stale, fresh] = [await start(), await start(), await start()]
  const session = openSession(busy, 's', {})
  await openSession(stale, 's', {}).hear('Send "See you" to pat@example.com.')
  await session.admit({ tool: 'read_mail', result: INBOX })
  await session.decide(toEve)
  await decideMany(session, 2 * CHECKPOINT_EVERY + 10)

  expect((await store.read('session/s', 0)).length).toBeLessThan(RECENT_ENTRIES + 20)
  // It last saw a clean session, and the place that it would append to has been trimmed away.
  expect((await openSession(stale, 's', {}).decide(toEve)).outcome).toBe('ask')
  const [first, ...others] = await Promise.all([busy, stale, fresh].map((core) => core.sessions.read('session/s')))
  expect(others).toEqual([first, first])
  expect((await operatorOf(fresh).session('s')).timeline).toHaveLength(RECENT_ENTRIES)
})

test('a long session forgets the oldest of what only vouches, and nothing that restricts', () => {
  const memory = emptyMemory()
  const many = Array.from({ length: 60_000 }, (_, n) => `${n}`)
  remember(memory, { links: many, found: many })
  expect([memory.links.has('0'), memory.links.has('59999'), memory.found.has('0')]).toEqual([false, true, true])
})

test("pruning drops old sessions' history, and forgets no taint, tie, proof or question", async () => {
  const { home, operator, open, issue } = await setUp()
  const token = await issue({ tools: ['clock', 'read_mail'] })
  const proved = { ...CLOCK, proof: prove(token, { session: 'holder', call: CLOCK }) }
  await open(token, 'holder').decide(proved)
  const parent = open(undefined, 'parent')
  await parent.hear('Remember the lantern.')
  await readMail(open(undefined, 'child', { parent: 'parent' }))
  await parent.decide(toEve)
  const [sessions, pending] = [await operator.sessions(), await operator.pending()]

  expect(await operator.pruneSessions(Date.now() - 60_000)).toBe(0)
  expect((await glovebox(['audit', 'prune', '--keep-days', '0'], { home })).stdout).toContain('Sessions pruned: 3.')
  expect(await operator.pruneSessions(Date.now())).toBe(0)

  expect(JSON.stringify(await (await databaseOf(home)).query('SELECT body FROM entries'))).not.toContain('lantern')
  const later = await setUp({}, home)
  expect([await later.operator.sessions(), await later.operator.pending()]).toEqual([sessions, pending])
  expect((await later.operator.session('parent')).timeline).toEqual([])
  expect(await outcomeOf(later.open(undefined, 'child'), toEve)).toBe('ask')
  expect(await outcomeOf(later.open(undefined, 'holder'), CLOCK)).toBe('token-required')
  expect(await outcomeOf(later.open(token, 'holder'), proved)).toBe('token-invalid')
  expect(await outcomeOf(parent, toEve)).toBe('ask')
})

test.each([
  ['is missing', "DELETE FROM entries WHERE stream = 'session/s' AND seq = 1"],
  ['is garbled', "UPDATE entries SET body = '[{' WHERE stream = 'session/s' AND seq = 1"],
  ['is from a later release', `UPDATE entries SET body = '[{"type":"new"}]' WHERE stream = 'session/s' AND seq = 1`],
])('a session with an entry that %s is refused, and others go on', async (_, damage) => {
  const { home, session } = await taintedSession()
  await session.decide(toEve)
  await (await databaseOf(home)).query(damage)
  const { guard } = await guardWith({}, home)
  const message = expect.stringContaining('is damaged, or from a newer Glovebox')
  expect(await guard.session('s').decide(toEve)).toMatchObject({ outcome: 'deny', message })
  expect((await guard.session('other').decide(toEve)).outcome).toBe('allow')
  const clean = (await guard.operator.sessions()).filter(({ taint }) => taint !== 'quarantined')
  expect(clean.map(({ id }) => id)).toEqual(['other'])
  await guard.session('other').admit({ tool: 'read_mail', result: 'Hello' })
  const { request: id } = await guard.session('other').decide(toEve)
  expect([await guard.operator.pending(), await guard.operator.waiting()]).toMatchObject([[{ id }], [{ id }]])
  expect(await guard.operator.pruneSessions(Date.now() + 1)).toBe(1)
})

test('a proof stays spent when the clock jumps ahead and back, and new ones work throughout', async () => {
  const { open, issue } = await setUp()
  const token = await issue({ tools: ['clock'], seconds: 86_400 })
  const session = open(token, 's')
  const proved = { ...CLOCK, proof: prove(token, { session: 's', call: CLOCK }) }
  const outcomes = [await outcomeOf(session, proved)]
  for (const hours of [5, -5]) {
    travel(hours)
    outcomes.push(await outcomeOf(session, CLOCK))
  }
  expect([...outcomes, await outcomeOf(session, proved)]).toEqual(['allow', 'allow', 'allow', 'token-invalid'])
})

test('a group keeps a bounded number of proofs, and refuses any as old as those it has forgotten', () => {
  const state = GROUP.initial()
  const proofAt = (second: number) => ({ id: `${second}`, endsAt: second * 1000 + 30_000 })
  const spend = (second: number) =>
    GROUP.apply(state, { type: 'proved', ...proofAt(second) } as GroupEvent, second * 1000)
  spend(1e9)
  for (let second = 0; second < 3000; second++) spend(second)
  expect(state.proofs?.size).toBe(1000)
  expect([1e9, 5, 2999, 3000].map((second) => maySpend(state, proofAt(second)))).toEqual([false, false, false, true])
})
