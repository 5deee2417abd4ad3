import { parentPort, workerData } from 'node:worker_threads'
import { FAULTS } from '../../receipts/verify.ts'
import { toWire } from '../protocol.ts'
import { withReceipts } from './receipts.ts'
import type { Verification } from './views.ts'

async function verify(): Promise<Verification> {
  const verdict = await withReceipts(workerData, (log) => log.verify())
  const at = Date.now()
  return verdict.ok
    ? { at, ok: true, receipts: verdict.receipts, keys: verdict.heads.map(({ key }) => key) }
    : { at, ok: false, line: verdict.line, fault: FAULTS[verdict.code] }
}

parentPort?.postMessage(
  await verify().then(
    (result) => ({ result }),
    (error: unknown) => ({ error: toWire(error) }),
  ),
)
