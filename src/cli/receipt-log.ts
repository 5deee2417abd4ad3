import { loadConfig } from '../config/load.ts'
import { resolveHome } from '../home.ts'
import { refuseUnderSystemGuard } from '../server/system.ts'
import type { StoreLocation } from '../store/open.ts'
import { ReceiptLog } from '../store/receipt-log.ts'

export async function withLog<T>(work: (log: ReceiptLog, location: StoreLocation) => Promise<T>): Promise<T> {
  refuseUnderSystemGuard()
  const home = resolveHome()
  const location = { home, url: (await loadConfig(home)).store }
  const log = await ReceiptLog.open(location)
  return work(log, location).finally(() => log.close())
}
