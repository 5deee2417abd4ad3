import { GloveboxError } from '../../errors.ts'
import type { RemoteConfig } from '../config.ts'
import { type Detection, type Detector, type Finding, type Question, type Scores, THRESHOLDS } from '../detector.ts'
import { ask, type Call } from './ask.ts'
import { chat } from './chat.ts'
import { type Chunk, chunksOf, halves, lengthOf, SEPARATOR } from './chunks.ts'
import { jev } from './jev.ts'
import { TooLong, Unscored } from './service.ts'

/** These models give full marks to some harmless text, so by their word alone only a concealed order is quarantined. */
const CEILING = THRESHOLDS.quarantine - 0.01

/** Maps a service's scale onto ours, so that its threshold for `suspect` falls on ours. */
function calibrated(score: number, suspectAt: number): number {
  const { suspect } = THRESHOLDS
  if (score < suspectAt) return (score / suspectAt) * suspect
  return suspect + ((score - suspectAt) / (1 - suspectAt)) * (CEILING - suspect)
}

/** A score for several texts is booked to the longest, and cannot quarantine: it may belong to another. */
function findingsOf(chunk: Chunk, scores: Scores, suspectAt: number): Finding[] {
  const longest = chunk.reduce((a, b) => (lengthOf(b) > lengthOf(a) ? b : a))
  return Object.entries(scores).map(([question, score]) => ({
    question: question as Question,
    score: Math.min(calibrated(score, suspectAt), chunk.length > 1 ? THRESHOLDS.suspect : 1),
    ...longest,
  }))
}

/** Scores one chunk into `detection`, and returns the smaller chunks that are still to be asked about. */
async function score(chunk: Chunk, texts: readonly string[], call: Call, detection: Detection): Promise<Chunk[]> {
  try {
    const scores = await ask(chunk.map(({ text, start, end }) => texts[text]?.slice(start, end)).join(SEPARATOR), call)
    detection.findings.push(...findingsOf(chunk, scores, call.service.suspectAt))
    return chunk.length > 1 && scores.instructs_ai >= call.service.suspectAt ? halves(chunk) : []
  } catch (error) {
    if (!(error instanceof Unscored)) throw error
    const smaller = error instanceof TooLong ? halves(chunk) : []
    const failure = `The remote detector ${error.message}, so part of the text went without its score.`
    if (smaller.length === 0 && !detection.failures.includes(failure)) detection.failures.push(failure)
    return smaller
  }
}

function keyFrom(variable: string | undefined): string | undefined {
  if (variable === undefined) return undefined
  const key = process.env[variable]?.trim()
  if (key) return key
  throw new GloveboxError('ERR_CONFIG', 'The remote detector has no key.', {
    hint: `Set the environment variable ${variable}.`,
  })
}

export function remoteDetector(config: RemoteConfig): Detector {
  const service = config.type === 'jev' ? jev(config.url, config.model) : chat(config.url, config.model)
  const { defaults } = service
  const key = keyFrom(config.apiKeyEnv ?? defaults.apiKeyEnv)
  const timeoutMs = config.timeoutMs ?? defaults.timeoutMs
  return {
    name: config.type,
    async detect(texts, { origin }) {
      const detection: Detection = { findings: [], failures: [] }
      // Sending private content out for judgment is itself a leak.
      if (origin !== 'web' && !config.alsoSend?.includes(origin)) return detection
      const call = { service, key, signal: AbortSignal.timeout(timeoutMs), deadline: Date.now() + timeoutMs }
      const waiting = chunksOf(texts, config.chunkChars ?? defaults.chunkChars)
      const work = async () => {
        for (let chunk = waiting.shift(); chunk; chunk = waiting.shift()) {
          waiting.push(...(await score(chunk, texts, call, detection)))
        }
      }
      await Promise.all(
        Array.from({ length: Math.min(config.concurrency ?? defaults.concurrency, waiting.length) }, work),
      )
      return detection
    },
  }
}
