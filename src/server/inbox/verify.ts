import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import { GloveboxError } from '../../errors.ts'
import { packageFile } from '../../install.ts'
import type { Loaded } from '../live-guard.ts'
import { fromWire } from '../protocol.ts'
import type { Verification } from './views.ts'

const MOST_AT_ONCE = 3

let running = 0

/**
 * A long log takes seconds, and agents' calls are decided on this thread. The worker always runs to its end: stopping
 * one in the middle of a native database call can end the process.
 */
export async function verifyApart(where: Pick<Loaded, 'home' | 'config'>): Promise<Verification> {
  if (running >= MOST_AT_ONCE) throw new GloveboxError('ERR_BUSY', 'Other checks are running. Try again shortly.')
  const worker = new Worker(packageFile('dist/verify.worker.js'), { workerData: where })
  running++
  worker.once('exit', () => running--).on('error', () => {})
  const [{ result, error }] = await once(worker, 'message')
  if (error) throw fromWire(error)
  return result
}
