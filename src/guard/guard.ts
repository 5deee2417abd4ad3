import { extended } from '../extended.ts'
import type { Guard } from './api.ts'
import { closeCore, type GuardOptions, openCore } from './open-core.ts'
import { operatorOf } from './operator.ts'
import { openSession } from './session.ts'

export type { GuardOptions }

export async function openGuard(options: GuardOptions = {}): Promise<Guard> {
  const core = await openCore(options)
  const workspace = core.config.workspace ? undefined : options.workspace
  return {
    operator: operatorOf(core),
    session: (id, given = {}) => openSession(core, id, extended(given, { workspace: given.workspace ?? workspace })),
    close: () => closeCore(core),
  }
}
