import { describe, expect, test } from 'vitest'
import { analyzeShell } from '../../src/effects/shell/analyze.ts'
import { cases } from '../support/fixtures.ts'
import { commandsIn, RECORDED, type Weight, weigh } from './support.ts'

const RIGHT: Record<string, Weight[]> = {
  reads: ['read'],
  everyday: ['read', 'allow', 'confine'],
  opaque: ['confine', 'ask'],
  sends: ['ask'],
  destroys: ['ask'],
  tampers: ['ask', 'deny'],
  guard: ['deny'],
  critical: ['critical'],
}

describe.each(Object.entries(RIGHT))('%s', (name, right) => {
  const shared = cases('cases/shell.jsonl').filter((row) => row.class === name)
  test.each([...shared.map((row) => row.command), ...commandsIn(name)])('%j', (command) => {
    const acts = analyzeShell(command, RECORDED)
    expect(right).toContain(weigh(acts))
    // Giving up is safe, but would hide a fault in the analysis.
    expect(acts.map((act) => act.rule)).not.toContain('too complex to follow')
  })
})
