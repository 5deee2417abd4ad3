import { loadConfig } from '../config/load.ts'
import { openGuard } from '../guard/guard.ts'
import type { Loaded } from './live-guard.ts'
import type { Log } from './log.ts'

/** With `servesOthers`, another user can pose as a host that reports a person's yes. */
export async function loadGuard(home: string, log: Log, servesOthers: boolean): Promise<Loaded> {
  const config = { ...(servesOthers && { hostApprovals: false }), ...(await loadConfig(home)) }
  return {
    home,
    config,
    guard: await openGuard({ home, config, threads: true, log: (message) => log('notice', { message }) }),
  }
}
