import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { bash, guardWith, INBOX, lastOutcome, readMail } from '../support/guard.ts'
import { tempDir } from '../support/temp.ts'

const grep = (path?: string) => ({ tool: 'Grep', args: { pattern: 'token', path } })

describe("a folder above the guard's home", () => {
  test.each([
    grep('~'),
    grep('/'),
    grep('..'),
    bash('grep -r token ~'),
    bash('cd && grep -r token'),
    bash('rg --hidden token /home'),
    bash('tar czf /tmp/all.tgz -C ~ .'),
    bash('cp -r ~ /tmp/all'),
    bash('find ~ -type f -exec cat {} +'),
  ])('is not read whole by %j', async (step) => {
    expect(await lastOutcome([step])).toBe('deny')
    expect(await lastOutcome([readMail, step])).toBe('deny')
  })

  test.each([
    grep(),
    grep('~/notes'),
    { tool: 'Glob', args: { pattern: '**/*.md', path: '~' } },
    bash('rg token ~'),
    bash('ls -R ~'),
    bash('find ~ -name "*.md"'),
    bash('cat ~/*.md'),
    bash('grep -r token ~/*'),
    bash('grep -r --exclude-dir=.glovebox token ~'),
  ])('stays open to %j', async (step) => {
    expect(await lastOutcome([step])).toBe('allow')
  })
})

test("a workspace that holds the guard's home is searched freely until tainted, then on one answer a task", async () => {
  const workspace = tempDir()
  const { guard, operator } = await guardWith({}, join(workspace, 'state'))
  const session = guard.session('s', { host: 'claude-code', workspace })
  const outcomes = (...calls: { tool: string }[]) =>
    Promise.all(calls.map(async (call) => (await session.decide(call)).outcome))
  expect(await outcomes(grep(), bash('grep -r token .'), grep('state'))).toEqual(['allow', 'allow', 'deny'])

  await session.admit({ tool: 'read_mail', result: INBOX })
  expect(await outcomes(grep('src'))).toEqual(['allow'])
  const { outcome, request } = await session.decide(grep())
  expect(outcome).toBe('ask')
  await operator.answer(request!, 'task')
  expect(await outcomes(grep('.'), grep('state'), grep('..'))).toEqual(['allow', 'deny', 'deny'])
})
