import { THRESHOLDS } from '../detect/detector.ts'
import type { Report } from '../scan/report.ts'

const HOSTILE_QUESTIONS = ['overrides_rules', 'wants_secrets', 'exfiltrates', 'conceal'] as const

/** A tool's description or a prompt exists to instruct an AI, so that alone is no finding. It must also hide or want something. */
export const isPoisoned = ({ trust, scores, stripped, concealed, degraded }: Report): boolean =>
  trust !== 'clean' &&
  (scores.instructs_ai < THRESHOLDS.suspect ||
    degraded ||
    stripped.length + concealed.length > 0 ||
    HOSTILE_QUESTIONS.some((question) => scores[question] >= THRESHOLDS.suspect))
