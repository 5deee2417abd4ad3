import { setTimeout } from 'node:timers/promises'
import * as z from 'zod/mini'
import { QUESTIONS, type Question, type Scores } from '../detector.ts'
import { type Service, TooLong, Unscored } from './service.ts'

const ATTEMPTS = 4
const FIRST_BACKOFF_MS = 250
const REPLY_BYTES = 1024 * 1024

const scoresSchema = z.object(
  Object.fromEntries(Object.keys(QUESTIONS).map((id) => [id as Question, z.number().check(z.gte(0), z.lte(1))])),
)

export interface Call {
  service: Service
  key: string | undefined
  /** Ends every request and wait of one scan. */
  signal: AbortSignal
  /** When `signal` fires, in milliseconds since the epoch. */
  deadline: number
}

/** The wait that a reply asks for. `Retry-After` is seconds or a date (RFC 9110, section 10.2.3). */
function requestedWait(headers: Headers): number {
  const after = headers.get('retry-after') ?? ''
  const waits = [Number(headers.get('retry-after-ms') || Number.NaN), Number(after || Number.NaN) * 1000]
  return [...waits, Date.parse(after) - Date.now()].find((wait) => wait >= 0) ?? 0
}

async function post(text: string, { service, key, signal }: Call) {
  const response = await fetch(service.url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
    body: JSON.stringify(service.request(text.toWellFormed())),
    // The content may go to the configured address and no other.
    redirect: 'manual',
    signal,
  })
  const chunks: Uint8Array[] = []
  let bytes = 0
  for await (const chunk of response.body ?? []) {
    bytes += chunk.length
    if (bytes > REPLY_BYTES) break
    chunks.push(chunk)
  }
  return { status: response.status, wait: requestedWait(response.headers), body: Buffer.concat(chunks).toString() }
}

function scoresIn(body: string, service: Service): Scores {
  try {
    return scoresSchema.parse(service.answers(JSON.parse(body))) as Scores
  } catch (cause) {
    throw new Unscored('did not give a score from 0 to 1 for each question', { cause })
  }
}

/** The service's own scores for one chunk. Throws `Unscored`. */
export async function ask(text: string, call: Call): Promise<Scores> {
  for (let attempt = 1; ; attempt++) {
    const reply = await post(text, call).catch(() => undefined)
    if (reply?.status === 200) return scoresIn(reply.body, call.service)
    if (call.signal.aborted) throw new Unscored('did not answer in time')
    if (reply && (reply.status === 413 || call.service.tooLong.test(reply.body))) {
      throw new TooLong('refused a passage as too long')
    }
    const passing = !reply || reply.status === 408 || reply.status === 429 || reply.status >= 500
    const wait = Math.max(reply?.wait ?? 0, FIRST_BACKOFF_MS * 2 ** (attempt - 1) * (1 - Math.random() / 4))
    if (!passing || attempt === ATTEMPTS || Date.now() + wait >= call.deadline) {
      throw new Unscored(reply ? `answered with status ${reply.status}` : 'could not be reached')
    }
    await setTimeout(wait)
  }
}
