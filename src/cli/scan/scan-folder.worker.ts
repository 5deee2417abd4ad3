import { parentPort, workerData } from 'node:worker_threads'
import { outcomeOf } from './outcome.ts'

parentPort?.on('message', async (path: Uint8Array) =>
  parentPort?.postMessage(await outcomeOf(Buffer.from(path), workerData)),
)
