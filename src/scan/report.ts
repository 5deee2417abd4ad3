import type { DetectorConfig } from '../detect/config.ts'
import type { Detector, Origin, Scores } from '../detect/detector.ts'
import type { Limits } from '../limits.ts'

export type Trust = 'clean' | 'suspect' | 'quarantine'

export interface ScanOptions {
  /** A media type, with `; charset=…` if one was declared. Default: plain text. */
  type?: string | undefined
  /** Where the input came from: a URL, a path or a tool's name. */
  source?: string | URL | undefined
  /** Which item of that source it is. */
  ref?: string | undefined
  /** Default: `tool`, which no remote detector gets to see. */
  origin?: Origin | undefined
  detector?: DetectorConfig | Detector | undefined
  limits?: Partial<Limits> | undefined
  /** The end of what was read just before, so that an order split over two reads is seen. */
  precededBy?: string | undefined
  /** Gives a linked style sheet's text: empty if it failed to load; nothing if it was left out, which is `degraded`. */
  loadStyleSheet?: ((url: string) => Promise<string | undefined>) | undefined
}

export interface ScanReason {
  code: string
  /** A sentence of ours, with no text from the input. */
  message: string
  /** The text that caused it. Untrusted. */
  passage: string
}

export interface Report {
  trust: Trust
  /** What a person sees, with markers removed. Ordinary plain text comes back unchanged. */
  content: string
  /** What a person does not see, decoded. */
  concealed: { carrier: string; text: string }[]
  /** Text that posed as the host and was removed, kept as evidence. */
  stripped: { shape: string; text: string }[]
  scores: Scores
  reasons: ScanReason[]
  /** Withdrawn at quarantine only. */
  advice: { allowSideEffects: boolean; allowEgress: boolean; allowSecrets: boolean; requireHuman: boolean }
  /** A detector failed or part of the input went unread. Then `trust` is never `clean`. */
  degraded: boolean
  /** For the model: the content and the fenced concealed text, inside `<external_content>`. */
  envelope: string
  /** Absolute targets of the links that a person sees. */
  links: string[]
}
