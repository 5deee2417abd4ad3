import { setImmediate as nextTurn } from 'node:timers/promises'
import type { Piscina } from 'piscina'
import type { DetectorConfig } from '../detect/config.ts'
import { GloveboxError } from '../errors.ts'
import { packageFile } from '../install.ts'
import type { ScanOptions } from '../scan/report.ts'
import type { Part } from './api.ts'
import { textOf } from './delivery.ts'
import { type PartScanner, scanPart } from './scan-part.ts'

export interface Job {
  part: Part
  options: ScanOptions
}

/** An error loses its class between threads. */
export type Outcome = { report: Awaited<ReturnType<PartScanner>> } | Pick<GloveboxError, 'code' | 'message' | 'hint'>

/** Below this, a scan is over before another thread could have begun it. */
const LARGE_CHARS = 16_000

let pool: Promise<Piscina<Job, Outcome>> | undefined

// Two threads, so that one huge input leaves a lane free. One that runs out of memory ends alone.
const startPool = async (): Promise<Piscina<Job, Outcome>> =>
  new (await import('piscina')).Piscina({
    filename: packageFile('dist/scan-part.worker.js'),
    minThreads: 0,
    maxThreads: 2,
    idleTimeout: 60_000,
    atomics: 'disabled',
    resourceLimits: { maxOldGenerationSizeMb: 1024 },
  })

/** Scans a part on another thread. `signal` stops that thread. */
export async function scanApart(job: Job, signal?: AbortSignal): ReturnType<PartScanner> {
  pool ??= startPool()
  const outcome = await (await pool).run(job, { signal })
  if ('report' in outcome) return outcome.report
  throw new GloveboxError(outcome.code, outcome.message, outcome.hint === undefined ? {} : { hint: outcome.hint })
}

/** Scans large parts on another thread, with the same detector. */
export const scanLargeApart =
  (detector: DetectorConfig | undefined): PartScanner =>
  async (part, options) => {
    const isSmall = !part.base64 && !part.styleSheets && textOf(part.value).length < LARGE_CHARS
    // A turn each, since a result may be a thousand small parts.
    if (isSmall) return nextTurn().then(() => scanPart(part, options))
    const { limits, origin, source, ref, precededBy } = options
    return scanApart({ part, options: { detector, limits, origin, source, ref, precededBy } })
  }
