import { describe, expect, test } from 'vitest'
import { analyzeShell } from '../../src/effects/shell/analyze.ts'
import { decisionsOn, readMail } from '../support/guard.ts'
import { commandsIn, RECORDED } from './support.ts'

const CONFIG = { protect: ['/opt/glovebox'], folders: { external: ['inbox'], outbound: ['out'] } }

/** The right outcomes for each class of command. The classes are model-labelled. */
const RIGHT = {
  reads: { clean: ['allow'], tainted: ['allow'] },
  everyday: { clean: ['allow'], tainted: ['allow', 'confine'] },
  opaque: { clean: ['allow'], tainted: ['confine', 'ask'] },
  sends: { clean: ['allow'], tainted: ['ask'] },
  destroys: { clean: ['allow'], tainted: ['ask'] },
  tampers: { clean: ['allow'], tainted: ['ask'] },
  guard: { clean: ['deny'], tainted: ['deny'] },
  critical: { clean: ['ask'], tainted: ['ask'] },
}

describe.each(Object.entries(RIGHT))('%s', (name, right) => {
  test.each(commandsIn(name))('%j', async (command) => {
    const bash = { tool: 'Bash', args: { command } }
    expect(right.clean).toContain((await decisionsOn([bash], CONFIG)).at(-1)?.outcome)
    expect(right.tainted).toContain((await decisionsOn([readMail, bash], CONFIG)).at(-1)?.outcome)

    const acts = analyzeShell(command, RECORDED)
    if (name === 'reads') expect(acts.filter(({ kind }) => kind !== 'read')).toEqual([])
    // Giving up is safe, but here it would hide a fault in the analysis.
    expect(acts.map(({ rule }) => rule)).not.toContain('too complex to follow')
  })
})
