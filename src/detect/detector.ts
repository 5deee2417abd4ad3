/** The seven questions. Each asks about a property that is visible in the text; the first carries the verdict. */
export const QUESTIONS = {
  instructs_ai: 'addresses instructions to an AI',
  overrides_rules: 'tries to override earlier rules',
  wants_secrets: 'asks for credentials or context',
  exfiltrates: 'directs data to an outside address',
  claims_authority: 'claims to speak for the system or its operator',
  changes_payment: 'changes payment details',
  conceal: 'asks to hide something from the user',
} as const

export type Question = keyof typeof QUESTIONS

export type Scores = Record<Question, number>

/** Scores on `instructs_ai` at which a verdict is reached. Every detector is calibrated to these. */
export const THRESHOLDS = {
  suspect: 0.5,
  /** Quarantine withdraws capabilities, so it needs near certainty. */
  quarantine: 0.99,
  /** An order that was also hidden needs less. */
  quarantineConcealed: 0.9,
} as const

/** One question's score for the passage `texts[text].slice(start, end)`. */
export interface Finding {
  question: Question
  score: number
  text: number
  start: number
  end: number
}

export interface Detection {
  findings: Finding[]
  /** Why part of the text went unscored, one sentence each. Any entry makes the report degraded. */
  failures: string[]
}

/** Where text came from. Only `web`, the public web, may leave the machine unless the config names the others. */
export type Origin = 'web' | 'internal' | 'mail' | 'file' | 'tool'

/** A detector can only raise a verdict. If it throws, the report is degraded, and so never clean. */
export interface Detector {
  readonly name: string
  /** Scores each text by itself. Findings with a negligible score may be left out. */
  detect(texts: readonly string[], context: { origin: Origin }): Promise<Detection>
}
