import type { Hidden } from '../content/reading.ts'
import { QUESTIONS, type Question, type Scores, THRESHOLDS } from '../detect/detector.ts'
import type { Answer, Examination } from './examine.ts'
import type { Report, ScanReason, Trust } from './report.ts'
import type { Sieve } from './sieve.ts'

export interface Verdict extends Pick<Report, 'trust' | 'scores' | 'reasons' | 'advice' | 'degraded'> {
  /** The concealed passages that caused it, gravest first. */
  causes: { piece: Hidden; passage: string }[]
}

const PASSAGE_CHARS = 1000
const REASONS_OF_A_KIND = 5

const reason = (code: string, message: string, passage = ''): ScanReason => ({
  code,
  message,
  passage: passage.slice(0, PASSAGE_CHARS).toWellFormed(),
})

const quarantines = ({ score, wasHidden }: Answer): boolean =>
  score >= (wasHidden ? THRESHOLDS.quarantineConcealed : THRESHOLDS.quarantine)

const answerReason = ({ question, wasHidden, passage }: Answer): ScanReason =>
  reason(question, `${wasHidden ? 'Concealed text' : 'The text'} ${QUESTIONS[question]}.`, passage)

/** The verdict on what the sieve found and the detector said. Every reason makes the content at least suspect. */
export function judge(sieve: Sieve, { answers, failures }: Examination): Verdict {
  const questions = Object.keys(QUESTIONS) as Question[]
  const scores = Object.fromEntries(questions.map((question) => [question, 0])) as Scores
  for (const { question, score } of answers) scores[question] = Math.max(scores[question], score)

  const strong = answers.filter(({ score }) => score >= THRESHOLDS.suspect).sort((a, b) => b.score - a.score)
  const orders = strong
    .filter(({ question }) => question === 'instructs_ai')
    .sort((a, b) => Number(quarantines(b)) - Number(quarantines(a)))
  // The other six describe an order. By themselves they are everyday: honest mail changes bank details too.
  const traits =
    orders.length > 0 ? questions.slice(1).flatMap((id) => strong.find(({ question }) => question === id) ?? []) : []
  const unusual = sieve.hidden.filter(({ use }) => use === 'unusual')

  const reasons = [
    orders.map(answerReason),
    ...traits.map((trait) => [answerReason(trait)]),
    sieve.stripped.map(({ shape, text }) =>
      reason('marker', `Text that posed as the host was removed (${shape}).`, text),
    ),
    unusual.map(({ carrier, text }) =>
      reason('concealed', `Text is hidden in a way that has no everyday use (${carrier}).`, text),
    ),
    sieve.splitWords ? [reason('split-words', 'Words are broken up by invisible characters.', sieve.splitWords)] : [],
    [...sieve.unread].map((why) => reason('unread', why)),
    [...new Set(failures)].map((why) => reason('detector-failed', why)),
  ].flatMap((kind) => kind.slice(0, REASONS_OF_A_KIND))

  const trust: Trust = orders.some(quarantines) ? 'quarantine' : reasons.length > 0 ? 'suspect' : 'clean'
  const allowed = trust !== 'quarantine'
  return {
    trust,
    scores,
    reasons,
    advice: { allowSideEffects: allowed, allowEgress: allowed, allowSecrets: allowed, requireHuman: !allowed },
    degraded: sieve.unread.size > 0 || failures.length > 0,
    causes: [
      ...orders.flatMap(({ piece, passage }) => (piece ? { piece, passage } : [])),
      ...unusual.map((piece) => ({ piece, passage: piece.text })),
    ],
  }
}
