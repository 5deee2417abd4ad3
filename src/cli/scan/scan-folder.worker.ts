import { parentPort, workerData } from 'node:worker_threads'
import { outcomeOf } from './outcome.ts'

parentPort?.on('message', async (file: string) => parentPort?.postMessage(await outcomeOf(file, workerData)))
