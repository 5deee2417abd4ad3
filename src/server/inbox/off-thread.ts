import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import { GloveboxError } from '../../errors.ts'
import { packageFile } from '../../install.ts'
import { fromWire } from '../protocol.ts'
import type { Job } from './jobs.ts'

const MOST_AT_ONCE = 3

let running = 0

/** A large document or a long log takes seconds, and agents' calls are decided on this thread. */
export async function offThread(job: Job, signal: AbortSignal): Promise<object> {
  if (running >= MOST_AT_ONCE) throw new GloveboxError('ERR_BUSY', 'Other checks are running. Try again shortly.')
  const worker = new Worker(packageFile('dist/inbox.worker.js'), { workerData: job })
  running++
  worker.once('exit', () => running--).on('error', () => {})
  try {
    const [{ result, error }] = await once(worker, 'message', { signal })
    if (error) throw fromWire(error)
    return result
  } finally {
    // Stopping a thread in the middle of a native database call can end the process, so a verification runs out.
    if (job.kind === 'scan') void worker.terminate()
  }
}
