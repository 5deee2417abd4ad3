import { anAmount, objectWith } from './usage.ts'

const MiB = 1024 * 1024

/** Past one of these, input is refused at once. Below them, time and memory grow linearly. */
export interface Limits {
  /** Plain text, Markdown, HTML and JSON. */
  textBytes: number
  /** Counted while parsing, comments included. Reading takes up to 1 KB of heap for each. */
  htmlElements: number
  /** PDF and mail. */
  documentBytes: number
  /** Time for reading one PDF. */
  documentMs: number
  /** A fetch stops streaming here, and says that it cut. */
  fetchTextBytes: number
  fetchPdfBytes: number
  fetchMs: number
}

export const DEFAULT_LIMITS: Limits = {
  textBytes: 8 * MiB,
  htmlElements: 1_000_000,
  documentBytes: 64 * MiB,
  documentMs: 60_000,
  fetchTextBytes: 2_000_000,
  fetchPdfBytes: 32_000_000,
  fetchMs: 30_000,
}

export const someLimits = objectWith(Object.fromEntries(Object.keys(DEFAULT_LIMITS).map((name) => [name, anAmount])))

/** The defaults, with those that are given in their place. */
export const limitsWith = (given: Partial<Limits> | undefined): Limits =>
  given
    ? {
        ...DEFAULT_LIMITS,
        ...Object.fromEntries(Object.entries(given).filter(([, limit]) => typeof limit === 'number')),
      }
    : DEFAULT_LIMITS
