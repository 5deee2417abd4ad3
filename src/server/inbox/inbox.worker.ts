import { parentPort, workerData } from 'node:worker_threads'
import { toWire } from '../protocol.ts'
import { perform } from './jobs.ts'

parentPort?.postMessage(
  await perform(workerData).then(
    (result) => ({ result }),
    (error: unknown) => ({ error: toWire(error) }),
  ),
)
