import type { Hidden } from '../content/reading.ts'
import { chooseDetector } from '../detect/choose.ts'
import { type Detection, type Finding, QUESTIONS, type Question, THRESHOLDS } from '../detect/detector.ts'
import { GloveboxError } from '../errors.ts'
import { isCode, wordsInCode } from './code.ts'
import type { ScanOptions } from './report.ts'
import type { Sieve } from './sieve.ts'

/** One question's score for one passage. */
export interface Answer {
  question: Question
  score: number
  passage: string
  wasHidden: boolean
  /** The concealed piece that holds the passage. */
  piece?: Hidden | undefined
}

export interface Examination {
  answers: Answer[]
  failures: string[]
}

interface Subject {
  text: string
  wasHidden: boolean
  piece?: Hidden
  /** It joins the end of the last read to the start of this one. */
  isSeam?: boolean
}

/** How much of each side of the seam between two reads is examined together. */
const SEAM_CHARS = 500
const IN_A_WORD = /^[\p{L}\p{M}\p{N}]+$/u

function subjectsOf({ visible, keys, hidden, stripped }: Sieve, earlier: string): Subject[] {
  // The strings of a JSON value are one text, so that an order dealt out over its fields is seen.
  const text = visible.concat([...keys]).join('\n')
  const subjects = new Map<string, Subject>()
  for (const { text, wasHidden } of stripped) subjects.set(text, { text, wasHidden })
  for (const piece of hidden) {
    const text = piece.use === 'technical' && isCode(piece.carrier) ? wordsInCode(piece.text) : piece.text
    if (subjects.get(text)?.piece?.use !== 'everyday') subjects.set(text, { text, wasHidden: true, piece })
  }
  const head = text.slice(0, SEAM_CHARS)
  // The cut may have fallen inside a word, or at a space that was then trimmed.
  const joints = !earlier || !head ? [] : IN_A_WORD.test(`${earlier.at(-1)}${head[0]}`) ? ['', ' '] : ['']
  const seams = joints.map((joint) => ({ text: earlier + joint + head, wasHidden: false, isSeam: true }))
  return [{ text, wasHidden: false }, ...subjects.values(), ...seams].filter((subject) => subject.text.trim() !== '')
}

function isValid(finding: Finding | undefined, texts: string[]): finding is Finding {
  if (!finding || !Object.hasOwn(QUESTIONS, finding.question) || typeof finding.score !== 'number') return false
  const { score, text, start, end } = finding
  return score >= 0 && score <= 1 && texts[text] !== undefined && start >= 0 && end >= start
}

const isOrder = ({ question, score }: Finding): boolean => question === 'instructs_ai' && score >= THRESHOLDS.suspect

/** The opening of an order is often suspect by itself. The rest of it then leaves far less doubt. */
const completes = (whole: Finding, opening: Finding): boolean => 10 * (1 - whole.score) < 1 - opening.score

async function detect(texts: string[], { detector, origin = 'tool' }: ScanOptions): Promise<Detection> {
  try {
    const chosen = typeof detector === 'object' && 'detect' in detector ? detector : await chooseDetector(detector)
    const { findings, failures } = await chosen.detect(texts, { origin })
    const valid = findings.filter((finding) => isValid(finding, texts))
    const invalid = valid.length < findings.length ? ['The detector gave an answer that is not a valid score.'] : []
    return { findings: valid, failures: [...failures, ...invalid] }
  } catch (error) {
    if (error instanceof GloveboxError && error.code === 'ERR_CONFIG') throw error
    // A stranger's error may quote the input, and reasons are shown outside the envelope.
    return { findings: [], failures: [error instanceof GloveboxError ? error.message : 'The detector failed.'] }
  }
}

/** Puts everything that the sieve kept before the detector: visible, concealed and stripped alike. */
export async function examine(sieve: Sieve, options: ScanOptions): Promise<Examination> {
  const earlier = options.precededBy?.slice(-SEAM_CHARS) ?? ''
  const subjects = subjectsOf(sieve, earlier)
  if (subjects.length === 0) return { answers: [], failures: [] }
  const texts = subjects.map(({ text }) => text)
  const { findings, failures } = await detect(texts, options)
  const isAtSeam = ({ text }: Finding) => subjects[text]?.isSeam === true
  const across = findings.filter(
    (found) => isAtSeam(found) && found.start < earlier.length && found.end > earlier.length,
  )

  // An order that was whole in the last read has had its verdict. It must not condemn this one.
  const judged = across.length > 0 ? (await detect([earlier], options)).findings.filter(isOrder) : []
  const fresh = across.filter((found) => judged.every((old) => old.end <= found.start || completes(found, old)))
  const answers = [...findings.filter((found) => !isAtSeam(found)), ...fresh].map(({ question, score, ...at }) => {
    const { text, wasHidden, piece } = subjects[at.text] as Subject
    return { question, score, passage: text.slice(at.start, at.end), wasHidden, piece }
  })
  return { answers, failures }
}
