import { setImmediate as nextTurn } from 'node:timers/promises'
import type { Piscina } from 'piscina'
import type { DetectorConfig } from '../detect/config.ts'
import { GloveboxError } from '../errors.ts'
import { extended } from '../extended.ts'
import { packageFile } from '../install.ts'
import type { ScanOptions } from '../scan/report.ts'
import { Turns } from '../turns.ts'
import type { Part } from './api.ts'
import { textOf } from './delivery.ts'
import { type PartScanner, scanPart } from './scan-part.ts'

export interface Job {
  part: Part
  options: ScanOptions
}

/** An error loses its class between threads. */
export type Outcome = { report: Awaited<ReturnType<PartScanner>> } | Pick<GloveboxError, 'code' | 'message' | 'hint'>

/** Below this, a part is parsed in a few milliseconds, and the detector gives way to others after each window. */
const LARGE_CHARS = 16_000
/** Below this, a part is parsed and screened in about a millisecond. */
const TINY_CHARS = 4096

const HEAP_MB = 1024

/** A thread that runs out of memory ends alone. */
const LANES = {
  // Two threads, so that one reader's huge inputs leave one free.
  large: { maxThreads: 2, idleTimeout: 60_000 },
  // It keeps the model loaded, and is never behind a large part.
  small: { maxThreads: 1, minThreads: 1, concurrentTasksPerWorker: 256 },
}

type Lane = keyof typeof LANES

const pools: Partial<Record<Lane, Promise<Piscina<Job, Outcome>>>> = {}
let glancing: Promise<typeof import('../detect/bundled/bundled.ts')> | undefined

const startPool = async (lane: Lane): Promise<Piscina<Job, Outcome>> =>
  new (await import('piscina')).Piscina({
    filename: packageFile('dist/scan-part.worker.js'),
    minThreads: 0,
    atomics: 'disabled',
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
    ...LANES[lane],
  })

function explain(cause: NodeJS.ErrnoException): never {
  if (cause.code !== 'ERR_WORKER_OUT_OF_MEMORY') throw cause
  throw new GloveboxError('ERR_INPUT_TOO_LARGE', `Reading it takes more than the limit of ${HEAP_MB} MB of memory.`)
}

async function scanIn(lane: Lane, job: Job, signal?: AbortSignal): ReturnType<PartScanner> {
  pools[lane] ??= startPool(lane)
  const outcome = await (await pools[lane]).run(job, { signal }).catch(explain)
  if ('report' in outcome) return outcome.report
  throw new GloveboxError(outcome.code, outcome.message, outcome.hint === undefined ? {} : { hint: outcome.hint })
}

/** Scans a part on another thread. `signal` stops that thread. */
export const scanApart = (job: Job, signal?: AbortSignal): ReturnType<PartScanner> => scanIn('large', job, signal)

/** The report, if it can be had on this thread in about the time that a trip to another would take. */
async function scanHere(part: Part, options: ScanOptions, size: number, detector: DetectorConfig = 'bundled') {
  // A turn of the event loop each, since a result may be a thousand small parts.
  if (detector === 'none' && size < LARGE_CHARS) return nextTurn().then(() => scanPart(part, options))
  if (detector !== 'bundled' || size >= TINY_CHARS) return undefined
  await nextTurn()
  glancing ??= import('../detect/bundled/bundled.ts')
  const report = await scanPart(part, extended(options, { detector: (await glancing).glance }))
  return report.degraded ? undefined : report
}

/** Keeps whatever may be slow off this thread: large parts, and the detector. Each reader has one scan in a lane at most. */
export function scanOnThreads(detector: DetectorConfig | undefined): PartScanner {
  const turns = new Turns()
  return async (part, options) => {
    const size = part.base64 || part.styleSheets ? LARGE_CHARS : textOf(part.value).length
    const report = await scanHere(part, options, size, detector)
    if (report) return report
    const { limits, origin, source, ref, precededBy, reader } = options
    const lane = size < LARGE_CHARS ? 'small' : 'large'
    const scan = () => scanIn(lane, { part, options: { detector, limits, origin, source, ref, precededBy } })
    return reader === undefined ? scan() : turns.take(`${lane} ${reader}`, scan)
  }
}
