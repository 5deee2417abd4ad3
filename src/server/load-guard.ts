import { loadConfig } from '../config/load.ts'
import { openGuard } from '../guard/guard.ts'
import type { Loaded } from './live-guard.ts'
import type { Log } from './log.ts'

export async function loadGuard(home: string, log: Log): Promise<Loaded> {
  const config = await loadConfig(home)
  return {
    home,
    config,
    guard: await openGuard({ home, config, threads: true, log: (message) => log('notice', { message }) }),
  }
}
