import type { CallEffects } from '../effects/call.ts'
import { allowedBy, decide, type Verdict } from '../policy/decide.ts'
import type { Asked, Decided, SessionEvent } from '../policy/events.ts'
import type { Situation } from '../policy/situation.ts'
import type { SessionState } from '../policy/state.ts'
import type { Reason } from '../policy/verdict.ts'
import { urlKey } from '../policy/words.ts'
import type { ReceiptDraft } from '../store/store.ts'
import type { Call, Decision } from './api.ts'
import type { Core, Seat } from './core.ts'
import { digestOf } from './digest.ts'
import { updateSeat } from './groups.ts'
import { park } from './requests.ts'
import { settingOf } from './setting.ts'
import { situationOf } from './situation.ts'

export type NumberedCall = Call & { id: string }

const UNATTENDED: Reason = {
  code: 'unattended',
  message:
    'Nobody is here to ask, so it is refused and the user must decide later. This is final: another wording gets the same answer.',
}
const TOO_MANY: Reason = {
  code: 'too-many-requests',
  message: 'The user has too many questions waiting, so it is refused.',
}

export function decisionOf(id: string, { outcome, reasons }: Pick<Verdict, 'outcome' | 'reasons'>): Decision {
  const sentences = reasons.map(({ message }) => message)
  return {
    id,
    outcome,
    reasons,
    message: [...sentences, ...(outcome === 'ask' ? ['The user must decide.'] : [])].join(' '),
  }
}

/** A shell call is its command: a new description or time limit does not make it another call. */
function digestOfCall({ args }: Call, { tool, server, cwd, label, args: sorted }: CallEffects): string {
  const isPlainShell = label?.effect === 'shell' && sorted.unknown.length === 0
  return digestOf([tool, server, cwd, isPlainShell ? [sorted.command, sorted.path] : args])
}

const CHANGES_NOTHING = new Set(['read', 'lookup', 'local', 'search', 'fetch', 'reveal', 'claimed-read'])

const unlessEmpty = <T>(list: readonly T[]): T[] | undefined => (list.length > 0 ? [...list] : undefined)

function eventOf(id: string, digest: string, verdict: Verdict, { call: { tool, acts }, creates }: Situation): Decided {
  const { outcome, intent, usedApproval, spentFetches } = verdict
  const fetching = outcome === 'allow' ? acts.flatMap((act) => (act.kind === 'fetch' && urlKey(act.url)) || []) : []
  return {
    type: 'decided',
    ...{ id, tool, digest, outcome, intent, usedApproval },
    spentFetches: spentFetches || undefined,
    fetching: unlessEmpty(fetching.filter((url) => url.length <= 2000)),
    changes: unlessEmpty(acts.flatMap((act) => (act.kind === 'edit' || act.kind === 'remove' ? [act.file.path] : []))),
    creates: unlessEmpty(creates),
    mutates: acts.some(({ kind }) => !CHANGES_NOTHING.has(kind)) || undefined,
  }
}

export const receiptOf = (session: string, call: Call, { id, outcome, reasons }: Decision): ReceiptDraft => ({
  action: 'decision',
  session,
  facts: {
    call: id,
    tool: call.tool,
    ...(call.server && { server: call.server }),
    outcome,
    reasons: reasons.map(({ code }) => code),
  },
  content: JSON.stringify(call.args ?? null),
})

/** The hook's decision stands for the gateway too, once. The host relays a call that asked only after a yes. */
function isRelayed(state: SessionState, hookId: string | undefined, digest: string): boolean {
  const hooked = hookId === undefined ? undefined : state.calls.get(hookId)
  return hooked?.digest === digest && !hooked.relay && (hooked.outcome === 'allow' || hooked.asked !== undefined)
}

/** Decides a call, and records the decision before anyone can act on it. */
export function decideCall(core: Core, seat: Seat, call: NumberedCall): Promise<Decision> {
  let grant: Promise<string | undefined> | undefined
  return updateSeat(core, seat, async (group, now) => {
    const { state } = group
    const setting = await settingOf(core, state, seat.options)
    const config =
      seat.options.unattended && setting.config.mode !== 'never'
        ? { ...setting.config, mode: 'unattended' as const }
        : setting.config
    const effects = setting.effectsOf(call)
    const digest = digestOfCall(call, effects)
    if (call.joins !== undefined && isRelayed(state, call.joins, digest)) {
      const reasons = [{ code: 'relayed', message: "The host's hook has decided this call." }]
      return {
        value: decisionOf(call.id, { outcome: 'allow', reasons }),
        events: [{ type: 'relayed', id: call.joins }],
      }
    }

    const situation = situationOf({
      call: effects,
      state,
      config,
      now,
      sandbox: seat.options.confines === true,
      guardHome: core.home,
    })
    let verdict = decide(situation, digest)
    if (verdict.scope) {
      grant ??= core.grants.use(effects)
      if (await grant)
        verdict = allowedBy(verdict, 'standing-grant', `The user's standing grant ${await grant} covers this.`)
    }

    const event = eventOf(call.id, digest, verdict, situation)
    let decision = decisionOf(call.id, verdict)
    if (verdict.outcome === 'confine') {
      const { workspace, outbound, external, guard } = setting.places
      decision.confinement = {
        group: group.id,
        workspace: [...workspace],
        readOnly: [...outbound, ...external, ...guard],
        installs: effects.acts.filter((act) => act.kind === 'install'),
        since: state.taintedAt ?? now,
      }
    } else if (verdict.outcome === 'ask') {
      const unattended = config.mode === 'unattended'
      const hostAsks = call.hostAsks === true && !unattended
      const scope = hostAsks && config.hostApprovals === false ? undefined : verdict.scope
      const asked: Asked = { digest, scope, perTask: verdict.perTask || undefined }
      if (hostAsks) event.asked = asked
      else event.parked = await park(core, group, { call, effects, asked, reasons: verdict.reasons, unattended, now })
      if (!hostAsks && (unattended || !event.parked)) {
        decision = decisionOf(call.id, {
          outcome: 'deny',
          reasons: [...verdict.reasons, event.parked ? UNATTENDED : TOO_MANY],
        })
        event.outcome = 'deny'
      } else {
        decision.answers = scope ? ['once', 'task', 'no'] : ['once', 'no']
      }
      if (event.parked) decision.request = event.parked.id
    }
    const events: SessionEvent[] = [event]
    return { value: decision, events, receipts: [receiptOf(seat.id, call, decision)] }
  })
}
