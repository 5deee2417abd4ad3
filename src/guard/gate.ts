import type { CallEffects } from '../effects/call.ts'
import { intentOf } from '../policy/chain.ts'
import { allowedBy, decide, type Verdict } from '../policy/decide.ts'
import type { Asked, Decided } from '../policy/events.ts'
import type { Situation } from '../policy/situation.ts'
import type { SessionState } from '../policy/state.ts'
import type { Reason } from '../policy/verdict.ts'
import { urlKey } from '../policy/words.ts'
import type { ReceiptDraft } from '../store/store.ts'
import { isLive, MINUTE_MS } from '../time.ts'
import type { Call, Confinement, Decision } from './api.ts'
import { type Bearer, permitFor, present, refusalOf } from './bearer.ts'
import type { Core, Seat } from './core.ts'
import { decisionOf } from './decision.ts'
import { digestOf } from './digest.ts'
import { type Group, updateSeat } from './groups.ts'
import { park } from './requests.ts'
import { type Setting, settingOf } from './setting.ts'
import { situationOf } from './situation.ts'

export type NumberedCall = Call & { id: string }

/** A call, with all that is known about it at the moment of deciding. */
interface Case {
  call: NumberedCall
  digest: string
  group: Group
  setting: Setting
  situation: Situation
}

/** What the caller is told, and what the group's stream records. */
interface Ruled {
  decision: Decision
  event: Decided
}

const UNATTENDED: Reason = {
  code: 'unattended',
  message:
    'Nobody is here to ask, so it is refused and the user must decide later. This is final: another wording gets the same answer.',
}
const TOO_MANY: Reason = {
  code: 'too-many-requests',
  message: 'The user has too many questions waiting, so it is refused.',
}
const RELAYED: Reason = { code: 'relayed', message: "The host's hook has decided this call." }
const REPEATED: Reason = { code: 'repeated', message: 'This very call has just been allowed.' }

/** Decides a call, and records the decision before anyone can act on it. */
export function decideCall(core: Core, seat: Seat, call: NumberedCall, presented: Bearer): Promise<Decision> {
  const withGrants = grantUser(core)
  return updateSeat(core, seat, async ({ id, state }, now) => {
    const { bearer, seen, events } = await present(core, state, presented)
    const at = await caseOf(core, seat, call, { id, state: seen }, now)
    const effects = at.situation.call

    // The token speaks first: no hook, approval, grant or mode lifts its refusal, and none is spent on it.
    const refusal = refusalOf(core, seat, bearer, { args: call.args, effects, seen })
    if (!refusal && call.joins !== undefined && isRelayed(state, call.joins, at.digest)) {
      const decision = decisionOf(call.id, { outcome: 'allow', reasons: [RELAYED] })
      return { value: withReach(decision, effects, bearer), events: [...events, { type: 'relayed', id: call.joins }] }
    }
    const judged: Verdict = refusal
      ? { outcome: 'deny', reasons: [refusal], intent: intentOf(effects) }
      : decide(at.situation, at.digest)
    if (judged.outcome !== 'deny' && seen === state && isRepeat(at)) {
      const decision = decisionOf(
        call.id,
        judged.outcome === 'allow' ? judged : { outcome: 'allow', reasons: [REPEATED] },
      )
      return { value: withReach(decision, effects, bearer), events }
    }
    const verdict = await withGrants(judged, effects)

    const { decision, event } = verdict.outcome === 'ask' ? await putToPerson(core, at, verdict) : ruled(at, verdict)
    return {
      value: withReach(decision, effects, bearer),
      events: [...events, event],
      receipts: [receiptOf(seat.id, call, decision, bearer)],
    }
  })
}

async function caseOf(core: Core, { options }: Seat, call: NumberedCall, group: Group, now: number): Promise<Case> {
  const { state } = group
  const setting = await settingOf(core, state, options)
  const isUnattended = options.unattended && setting.config.mode !== 'never'
  const config = isUnattended ? { ...setting.config, mode: 'unattended' as const } : setting.config
  const effects = setting.effectsOf(call)
  const sandbox = options.confines === true
  const situation = situationOf({ call: effects, state, config, now, sandbox, guardHome: core.home })
  return { call, digest: digestOfCall(call, effects), group, setting, situation }
}

/** The files that a tool's arguments name, resolved. */
const pathsOf = ({ label, acts }: CallEffects): string[] =>
  label?.effect === 'shell' ? [] : acts.flatMap((act) => ('file' in act ? [act.file.path] : []))

/**
 * A shell call is its command: a new description or time limit does not make it another call, and a swapped symlink does.
 * A file tool's call is the same from any folder, as long as its paths lead to the same files.
 */
function digestOfCall({ args }: Call, effects: CallEffects): string {
  const { tool, server, cwd, label, links, args: sorted } = effects
  const isShell = label?.effect === 'shell'
  const where = !isShell && sorted.path.length > 0 ? pathsOf(effects) : cwd + links
  return digestOf([tool, server, where, isShell && sorted.unknown.length === 0 ? [sorted.command, sorted.path] : args])
}

/** The hook's decision stands for the gateway too, once. The host relays a call that asked only after a yes. */
function isRelayed(state: SessionState, hookId: string, digest: string): boolean {
  const hooked = state.calls.get(hookId)
  return hooked?.digest === digest && !hooked.relay && (hooked.outcome === 'allow' || hooked.asked !== undefined)
}

/**
 * The call was allowed a moment ago, and nothing has happened since: the reply was lost, or a hook is installed twice.
 * It is decided once, so it spends no second approval, use of a grant or fetch, and has one receipt.
 */
function isRepeat({ call, digest, group: { state }, situation }: Case): boolean {
  const first = call.idMayRecur ? undefined : state.calls.get(call.id)
  if (first?.outcome !== 'allow' || first.digest !== digest) return false
  return first.news === state.news && isLive(first.at + MINUTE_MS, MINUTE_MS, situation.now)
}

/** Lets a standing grant answer the question. However often one call is decided again, it spends one use. */
function grantUser({ grants }: Core): (verdict: Verdict, effects: CallEffects) => Promise<Verdict> {
  let used: Promise<string | undefined> | undefined
  return async (verdict, effects) => {
    if (!verdict.scope) return verdict
    used ??= grants.use(effects)
    const grant = await used
    return grant ? allowedBy(verdict, 'standing-grant', `The user's standing grant ${grant} covers this.`) : verdict
  }
}

function ruled(at: Case, verdict: Verdict): Ruled {
  const decision = decisionOf(at.call.id, verdict)
  if (verdict.outcome === 'confine') decision.confinement = confinementOf(at)
  return { decision, event: eventOf(at, verdict) }
}

function confinementOf({ group, setting, situation }: Case): Confinement {
  const { workspace, outbound, external, guard } = setting.places
  return {
    group: group.id,
    workspace: [...workspace],
    readOnly: [...outbound, ...external, ...guard],
    installs: situation.call.acts.filter((act) => act.kind === 'install'),
    since: group.state.taintedAt ?? situation.now,
  }
}

/** Leaves the question to the host, or parks it. With nobody there to answer, or no room to wait, the call is refused. */
async function putToPerson(core: Core, at: Case, verdict: Verdict): Promise<Ruled> {
  const { call, digest, group, setting } = at
  const { call: effects, config, now } = at.situation
  const { reasons } = verdict
  const unattended = config.mode === 'unattended'
  const hostAsks = call.hostAsks === true && !unattended
  const scope = hostAsks && setting.config.hostApprovals === false ? undefined : verdict.scope
  const asked: Asked = { digest, scope, perTask: verdict.perTask || undefined }
  const parked = hostAsks ? undefined : await park(core, group, { call, effects, asked, reasons, unattended, now })

  const waits = hostAsks || (parked !== undefined && !unattended)
  const refused: Verdict = { ...verdict, outcome: 'deny', reasons: [...reasons, parked ? UNATTENDED : TOO_MANY] }
  const { decision, event } = ruled(at, waits ? verdict : refused)
  if (waits) decision.answers = scope ? ['once', 'task', 'no'] : ['once', 'no']
  if (parked) decision.request = parked.id
  return { decision, event: { ...event, asked: hostAsks ? asked : undefined, parked } }
}

/** Adds what a sandbox needs in order to open exactly the files that were judged, and no others. */
function withReach(decision: Decision, effects: CallEffects, bearer: Bearer): Decision {
  if (decision.outcome === 'deny') return decision
  const paths = pathsOf(effects)
  const permit = permitFor(bearer)
  if (paths.length > 0) decision.paths = paths
  if (permit) decision.permit = permit
  return decision
}

const CHANGES_NOTHING = new Set(['read', 'lookup', 'local', 'search', 'fetch', 'reveal', 'claimed-read'])

const unlessEmpty = <T>(list: readonly T[]): T[] | undefined => (list.length > 0 ? [...list] : undefined)

function eventOf({ call: { id }, digest, situation }: Case, verdict: Verdict): Decided {
  const { tool, acts } = situation.call
  const { outcome, intent, usedApproval, spentFetches } = verdict
  const fetching = outcome === 'allow' ? acts.flatMap((act) => (act.kind === 'fetch' && urlKey(act.url)) || []) : []
  return {
    type: 'decided',
    id,
    tool,
    digest,
    outcome,
    intent,
    usedApproval,
    spentFetches: spentFetches || undefined,
    fetching: unlessEmpty(fetching.filter((url) => url.length <= 2000)),
    changes: unlessEmpty(acts.flatMap((act) => (act.kind === 'edit' || act.kind === 'remove' ? [act.file.path] : []))),
    creates: unlessEmpty(situation.creates),
    mutates: acts.some(({ kind }) => !CHANGES_NOTHING.has(kind)) || undefined,
  }
}

const receiptOf = (session: string, call: Call, decision: Decision, { chain }: Bearer): ReceiptDraft => ({
  action: 'decision',
  session,
  facts: {
    call: decision.id,
    tool: call.tool,
    ...(call.server && { server: call.server }),
    outcome: decision.outcome,
    reasons: decision.reasons.map(({ code }) => code),
    ...(chain && { tokens: chain.links.map(({ id }) => id), holder: chain.leaf.holder }),
  },
  content: JSON.stringify(call.args ?? null),
})
