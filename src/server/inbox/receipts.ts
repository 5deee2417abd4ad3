import { ReceiptLog } from '../../store/receipt-log.ts'
import type { Loaded } from '../live-guard.ts'

export async function withReceipts<T>(
  { home, config }: Pick<Loaded, 'home' | 'config'>,
  work: (log: ReceiptLog) => Promise<T>,
): Promise<T> {
  const log = await ReceiptLog.open({ home, url: config.store })
  return work(log).finally(() => log.close())
}
