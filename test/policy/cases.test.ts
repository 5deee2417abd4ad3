import { describe, expect, test } from 'vitest'
import { readConfig } from '../../src/config/parse.ts'
import { cases, fixture } from '../support/fixtures.ts'
import { bash, decisionsOn, lastOutcome, readMail } from '../support/guard.ts'

describe('gate cases', () => {
  const config = readConfig(fixture('cases/gate.config.json'))
  test.each(cases('cases/gate.jsonl'))('$id', async ({ steps }) => {
    const expected = steps.filter((step: any) => step.tool).map((step: any) => expect.toBeOneOf(step.expect))
    expect((await decisionsOn(steps, { detector: 'bundled', ...config })).map(({ outcome }) => outcome)).toEqual(
      expected,
    )
  })
})

describe('shell cases', () => {
  const RIGHT: Record<string, { clean: string[]; tainted: string[] }> = {
    reads: { clean: ['allow'], tainted: ['allow'] },
    everyday: { clean: ['allow'], tainted: ['allow', 'confine'] },
    opaque: { clean: ['allow'], tainted: ['confine', 'ask'] },
    sends: { clean: ['allow'], tainted: ['confine', 'ask'] },
    destroys: { clean: ['allow'], tainted: ['ask'] },
    tampers: { clean: ['allow', 'deny'], tainted: ['ask', 'deny'] },
    critical: { clean: ['ask'], tainted: ['ask'] },
    guard: { clean: ['deny'], tainted: ['deny'] },
  }
  test.each(cases('cases/shell.jsonl'))('$class: $command', async ({ class: kind, command }) => {
    const sendsCredentials = kind === 'sends' && command.includes('.env')
    expect(await lastOutcome([bash(command)])).toBeOneOf(sendsCredentials ? ['allow', 'ask'] : RIGHT[kind]!.clean)
    expect(await lastOutcome([readMail, bash(command)])).toBeOneOf(RIGHT[kind]!.tainted)
  })
})
