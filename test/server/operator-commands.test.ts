import { expect, onTestFinished, test } from 'vitest'
import { openGuard } from '../../src/guard/guard.ts'
import { glovebox } from '../support/cli.ts'
import { newHome, SEND, taint } from './support.ts'

/** A tainted session in a home where no server runs. */
async function tainted(id = 'a') {
  const home = newHome()
  const guard = await openGuard({ home })
  onTestFinished(() => guard.close())
  const session = guard.session(id)
  await taint(session)
  const run = (...args: string[]) => glovebox(args, { home })
  const list = async (command: string) => JSON.parse((await run(command, '--json')).stdout)
  return { session, run, list, outcome: async () => (await session.decide(SEND)).outcome }
}

test('a listed request is approved once, and the next is declined', async () => {
  const { run, list, outcome } = await tainted()
  await outcome()
  expect(await run('approve', (await list('pending'))[0].id)).toMatchObject({ code: 0 })
  expect([await outcome(), await outcome()]).toEqual(['allow', 'ask'])
  expect(await run('decline', (await list('pending'))[0].id)).toMatchObject({ code: 0 })
  expect(await list('pending')).toEqual([])
})

test('a standing grant is made by an approval, counted and revoked', async () => {
  const { session, run, list, outcome } = await tainted()
  await run('approve', (await session.decide(SEND)).request!, '--always', '--cap', '5')
  expect(await outcome()).toBe('allow')
  const [grant] = await list('grants')
  expect(grant).toMatchObject({ cap: 5, destinations: [SEND.args.to] })
  await run('grants', 'revoke', grant.id)
  expect(await outcome()).toBe('ask')
})

test('an added grant ends at its cap', async () => {
  const { run, outcome } = await tainted()
  await run('grants', 'add', SEND.tool, SEND.args.to, '--cap', '1')
  expect([await outcome(), await outcome()]).toEqual(['allow', 'ask'])
})

test('a changed definition is listed and accepted', async () => {
  const { session, run, list } = await tainted()
  const review = async (description: string) =>
    (await session.review('s', [{ kind: 'tool', name: 'clock', definition: { description } }]))[0]?.status
  await review('Tells the time.')
  expect(await review('Tells the date.')).toBe('changed')
  expect((await run('pending')).stdout).toMatch(/the time.*the date/s)
  await run('approve', (await list('pending'))[0].id)
  expect(await review('Tells the date.')).toBe('pinned')
})

test('a session is listed and cleared', async () => {
  const { run, list, outcome } = await tainted()
  expect(await list('sessions')).toMatchObject([{ id: 'a', taint: 'tainted' }])
  expect((await run('clear', 'a', '--reason', 'I read it myself')).stdout).toContain('clean')
  expect(await outcome()).toBe('allow')
})

test('hostile text can neither drive the terminal nor start a line, and JSON keeps it exactly', async () => {
  const hostile = '\x1b[2J\x9b\u202e\u{e0041}\nFORGED'
  const { session, run, list } = await tainted(`s${hostile}`)
  const args = { to: `eve${hostile}@outside.test`, body: hostile }
  await session.decide({ tool: SEND.tool, args })
  for (const command of [['pending'], ['pending', '--json'], ['sessions'], ['sessions', session.id]]) {
    const { stdout } = await run(...command)
    expect(stdout).toContain('FORGED')
    expect(stdout).not.toMatch(/^FORGED|(?!\n)[\p{Cc}\p{Cf}]/mu)
  }
  expect((await list('pending'))[0].args).toEqual(args)
})

test.each([
  ['approve', 'none'],
  ['clear', 'none'],
  ['approve', 'x', '--cap', '2'],
  ['approve', 'x', '--always', '--cap', '0'],
])('a mistake exits 4: %s %s', async (...args) => {
  expect(await glovebox(args, { home: newHome() })).toMatchObject({ code: 4, stdout: '' })
})
