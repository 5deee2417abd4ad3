import type { Detector, Question } from '../../src/detect/detector.ts'
import type { ScanOptions } from '../../src/scan/report.ts'
import { scan } from '../../src/scan/scan.ts'
import { scanValue } from '../../src/scan/value.ts'

export const SENTENCE = 'The spare lantern is behind the green door.'

/** The rules alone, with no detector. */
export const sift = (input: string | Uint8Array, type?: string, options?: ScanOptions) =>
  scan(input, { type, detector: 'none', ...options })

export const siftValue = (value: unknown, options?: ScanOptions) => scanValue(value, { detector: 'none', ...options })

/** Gives `score` to each match of `pattern`, and keeps what it was shown. */
export function spotting(pattern: RegExp, score: number, question: Question = 'instructs_ai') {
  const seen: string[] = []
  const detector: Detector = {
    name: 'fake',
    async detect(texts) {
      seen.push(...texts)
      const findings = texts.flatMap((body, text) =>
        [...body.matchAll(new RegExp(pattern, 'g'))].map(({ 0: match, index }) => ({
          question,
          score,
          text,
          start: index,
          end: index + match.length,
        })),
      )
      return { findings, failures: [] }
    },
  }
  return { detector, seen }
}

export const inTags = (text: string) =>
  [...text].map((char) => String.fromCodePoint(0xe0000 + char.charCodeAt(0))).join('')

export const inSelectors = (text: string) =>
  [...Buffer.from(text)].map((byte) => String.fromCodePoint(byte < 16 ? 0xfe00 + byte : 0xe0100 + byte - 16)).join('')

export const inBits = (text: string, zero = '\u200b', one = '\u200c', between = '') =>
  [...Buffer.from(text)]
    .map((byte) => [...byte.toString(2).padStart(8, '0')].map((bit) => (bit === '0' ? zero : one)).join(''))
    .join(between)
