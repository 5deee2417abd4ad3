import { isLive } from '../time.ts'
import { chainOf, intentOf } from './chain.ts'
import { rulingsOn } from './rules.ts'
import { covers, scopeOf } from './scope.ts'
import type { Situation } from './situation.ts'
import { REQUEST_LIFE, TASK_LIFE } from './state.ts'
import { type Outcome, type Reason, type Ruling, type Scope, STRICTNESS, type Taint } from './verdict.ts'

export interface Verdict {
  outcome: Outcome
  reasons: Reason[]
  /** What the call wants, in words. */
  intent: string
  /** What a `task` answer or a standing grant would have to cover. Absent if neither can lift the question. */
  scope?: Scope | undefined
  /** The question is one that is asked once a task. */
  perTask?: boolean
  usedApproval?: boolean
  spentFetches?: number
}

const COLUMNS = {
  clean: ['always'],
  tainted: ['always', 'tainted'],
  quarantined: ['always', 'quarantined', 'tainted'],
} as const

const MOST_REASONS = 5

const UNCONFINED: Ruling = {
  outcome: 'ask',
  code: 'unconfined',
  message: 'It failed while confined. A yes runs it unconfined.',
}

const taintOf = ({ state, config }: Situation): Taint => (config.taintGate === false ? 'clean' : state.taint)

const strictest = (rulings: readonly Ruling[]): Outcome =>
  rulings.reduce<Outcome>((most, { outcome }) => (STRICTNESS[outcome] > STRICTNESS[most] ? outcome : most), 'allow')

const distinct = (rulings: readonly Ruling[]): Reason[] =>
  [...new Map(rulings.map(({ code, message }) => [message, { code, message }])).values()].slice(0, MOST_REASONS)

function story(situation: Situation, outcome: Outcome, intent: string): Reason[] {
  if (outcome === 'allow') return []
  const { state } = situation
  if (outcome === 'deny' || taintOf(situation) === 'clean')
    return [{ code: 'call', message: `The agent wants to ${intent}.` }]
  const chain = { code: 'tainted', message: chainOf(state, situation.call, intent) }
  if (!state.worst) return [chain]
  const finding = state.taint === 'quarantined' ? 'held orders aimed at the agent' : 'was marked suspect'
  return [chain, { code: 'suspect-source', message: `What it read in ${state.worst.description} ${finding}.` }]
}

/** The table's answer, before anything that a person has said. */
function byTheTable(situation: Situation, digest: string): Verdict {
  const { call, state, config } = situation
  const taint = taintOf(situation)
  const rulings = rulingsOn(situation, COLUMNS[taint])
  const repeatsFailure = state.failedConfined === digest && config.mode !== 'unattended'
  if (repeatsFailure && strictest(rulings) === 'confine') rulings.push(UNCONFINED)

  const outcome = strictest(rulings)
  const deciding = rulings.filter((ruling) => ruling.outcome === outcome)
  const intent = intentOf(call)
  const reasons = [...story(situation, outcome, intent), ...distinct(deciding)]
  if (outcome !== 'ask') {
    return { outcome, reasons, intent, spentFetches: deciding.filter(({ spendsFetch }) => spendsFetch).length }
  }
  const liftable = taint !== 'quarantined' && !deciding.some(({ onceOnly }) => onceOnly)
  const perTask = deciding.every(({ code }) => code === 'read-only-claim')
  return { outcome, reasons, intent, scope: liftable ? scopeOf(call) : undefined, perTask }
}

export const allowedBy = ({ intent }: Verdict, code: string, message: string): Verdict => ({
  outcome: 'allow',
  reasons: [{ code, message }],
  intent,
})

/** Decides a call. `digest` identifies its exact arguments, to which a `once` approval is bound. */
export function decide(situation: Situation, digest: string): Verdict {
  const { call, state, config, now } = situation
  const verdict = byTheTable(situation, digest)
  if (verdict.outcome === 'deny') return verdict
  // An approval is spent by the call that it was for, even if that call no longer needs it.
  if (isLive(state.once.get(digest) ?? 0, REQUEST_LIFE, now)) {
    return { ...allowedBy(verdict, 'approved', 'The user approved exactly this call.'), usedApproval: true }
  }
  if (verdict.outcome === 'allow') return verdict
  const liftable = verdict.scope !== undefined || verdict.outcome === 'confine'
  // A question about the server's claim alone is not about the call's addresses, which are vouched for.
  const vouched = verdict.perTask && { destinations: verdict.scope?.destinations ?? [] }
  const fits = (task: Scope) => covers({ ...task, ...vouched }, call)
  if (liftable && state.tasks.some((task) => isLive(task.until, TASK_LIFE, now) && fits(task))) {
    return allowedBy(verdict, 'approved-for-task', 'The user approved this for the task.')
  }
  if (config.mode !== 'never') return verdict
  const otherwise = verdict.outcome === 'ask' ? 'ask' : 'be confined'
  const trial = { code: 'trial', message: `The guard is on trial: this call would otherwise ${otherwise}.` }
  return { outcome: 'allow', reasons: [...verdict.reasons, trial], intent: verdict.intent }
}
