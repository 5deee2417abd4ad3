import type { Config } from '../config/schema.ts'
import type { CallEffects } from '../effects/call.ts'
import { decide, type Verdict } from '../policy/decide.ts'
import { apply, emptyState } from '../policy/state.ts'
import type { Taint } from '../policy/verdict.ts'
import { settingOf } from './setting.ts'
import { situationOf } from './situation.ts'

export type Explanation = { acts: CallEffects['acts'] } & Record<Taint, Pick<Verdict, 'outcome' | 'reasons'>>

/** How a shell command run in `workspace` is decided at each level of taint, given a sandbox. */
export async function explain(command: string, workspace: string, config: Config, home: string): Promise<Explanation> {
  const state = emptyState()
  const setting = await settingOf({ home, config }, state, { host: 'claude-code', workspace })
  const call = setting.effectsOf({ tool: 'Bash', args: { command } })
  const now = Date.now()

  function after(trust?: 'clean' | 'quarantine') {
    if (trust)
      apply(
        state,
        { type: 'admitted', id: trust, source: { id: trust, tool: '', description: '', trust, withheld: false } },
        now,
      )
    const { outcome, reasons } = decide(
      situationOf({ call, state, config: setting.config, now, sandbox: true, guardHome: home }),
      '',
    )
    return { outcome, reasons: reasons.filter(({ code }) => !['call', 'tainted', 'suspect-source'].includes(code)) }
  }
  return { acts: call.acts, clean: after(), tainted: after('clean'), quarantined: after('quarantine') }
}
