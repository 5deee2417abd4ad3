import { setImmediate } from 'node:timers/promises'
import type { Detection, Detector, Finding, Question } from '../detector.ts'
import { type Decoded, decode } from './decode.ts'
import { type Answers, Reader } from './reader.ts'
import { discountFor, readerRaise, scoresOf, screenRaise } from './scores.ts'
import { Screen, type Span } from './screen.ts'
import { Tokenizer, type Tokens } from './tokenizer.ts'
import { Weights } from './weights.ts'

interface Candidate extends Span {
  logit: number
  text: number
  decoded: Decoded
  tokens: Tokens
}

/** How many windows the reader takes from one call. Ordinary text needs a small part of this. */
const BUDGET = { least: 192, charactersEach: 1024, most: 2048 }
/** In tokens. Less than this is a label, such as "#respond". */
const SHORTEST_ORDER = 3
const NEGLIGIBLE = 0.02
const FLOODED = 'More passages resembled orders to an AI than the detector can read, so some went unscored.'

let first: { tokenizer: Tokenizer; screen: Screen; window: number } | undefined
let second: Reader | undefined

function loadScreen() {
  const weights = new Weights('screen.safetensors')
  return { tokenizer: new Tokenizer(weights), screen: new Screen(weights), window: weights.setting('reader_window') }
}

function candidatesIn(texts: readonly string[], raise: number): Candidate[] {
  first ??= loadScreen()
  const { tokenizer, screen, window } = first
  return texts
    .flatMap((original, text) => {
      const decoded = decode(original)
      const tokens = tokenizer.encode(decoded.text)
      if (tokens.ids.length < SHORTEST_ORDER) return []
      return screen.pick(tokens.ids, window, raise).map((span) => ({ ...span, text, decoded, tokens }))
    })
    .sort((a, b) => b.logit - a.logit)
}

/** The characters of some tokens, widened to whole words where the script has them. */
function passageOf(text: string, { starts }: Tokens, tokens: Span): Span {
  const start = starts[tokens.start] ?? 0
  const end = start + text.slice(start, starts[tokens.end]).trimEnd().length
  const opening = /[!-~À-ӿ]*$/.exec(text.slice(Math.max(0, start - 24), start))?.[0] ?? ''
  const closing = /^[!-~À-ӿ]*/.exec(text.slice(end, end + 24))?.[0] ?? ''
  return { start: start - opening.length, end: end + closing.length }
}

function findingsOf({ text, decoded, tokens, start, logit }: Candidate, answers: Answers, discount: number): Finding[] {
  const scores = Object.entries(scoresOf(logit, answers.logits, discount)).filter(([, score]) => score >= NEGLIGIBLE)
  if (scores.length === 0) return []
  const marked = { start: start + answers.start, end: start + answers.end }
  const span = decoded.origin(passageOf(decoded.text, tokens, marked))
  return scores.map(([question, score]) => ({ question: question as Question, score, text, ...span }))
}

async function detect(texts: readonly string[], mostWindows: number): Promise<Detection> {
  const characters = texts.reduce((total, text) => total + text.length, 0)
  const budget = Math.min(mostWindows, BUDGET.least + characters / BUDGET.charactersEach)
  const read = new Map<string, Answers | undefined>()
  const findings: Finding[] = []
  const discount = discountFor(characters)
  for (const candidate of candidatesIn(texts, screenRaise(discount))) {
    const ids = candidate.tokens.ids.subarray(candidate.start, candidate.end)
    const key = ids.join()
    if (!read.has(key)) {
      // Decoys that outrank a real order must not get it waved through.
      if (read.size >= budget) return { findings, failures: [FLOODED] }
      // A window takes milliseconds, and a server has other callers.
      if (read.size > 0) await setImmediate()
      second ??= new Reader(new Weights('reader.safetensors'))
      read.set(key, second.read(ids, readerRaise(candidate.logit, discount)))
    }
    const answers = read.get(key)
    if (answers) findings.push(...findingsOf(candidate, answers, discount))
  }
  return { findings, failures: [] }
}

/** The model that ships in the package. A screen scores all of the text; a transformer reads what it picks. */
export const bundled: Detector = { name: 'bundled', detect: (texts) => detect(texts, BUDGET.most) }

/** The screen alone. It gives what `bundled` would for text that the screen passes, and fails on any other. */
export const glance: Detector = { name: 'glance', detect: (texts) => detect(texts, 0) }
