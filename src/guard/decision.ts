import type { Verdict } from '../policy/decide.ts'
import type { Decision } from './api.ts'

/** A verdict as the caller is told it. */
export function decisionOf(id: string, { outcome, reasons }: Pick<Verdict, 'outcome' | 'reasons'>): Decision {
  const sentences = reasons.map(({ message }) => message)
  return {
    id,
    outcome,
    reasons,
    message: [...sentences, ...(outcome === 'ask' ? ['The user must decide.'] : [])].join(' '),
  }
}
