import { statSync } from 'node:fs'
import { GloveboxError } from '../errors.ts'

/** Where `setup --system` puts things. No variable moves them, since an agent's user controls its environment. */
export const SYSTEM = {
  user: 'glovebox',
  program: '/opt/glovebox',
  operator: '/opt/glovebox/bin/glovebox',
  home: '/var/lib/glovebox',
  config: '/var/lib/glovebox/config.json',
  socket: '/run/glovebox/agent.sock',
  unit: '/etc/systemd/system/glovebox.service',
  /** Holds a file for each user id that the service guards. */
  agents: '/etc/glovebox/agents',
} as const

/**
 * The system guard's socket, if root has put this user under it. The socket itself is no sign of that: it is gone
 * whenever the service is down, and a private guard must not take over then.
 */
export function systemSocket(): string | undefined {
  if (process.platform !== 'linux') return undefined
  return statSync(`${SYSTEM.agents}/${process.getuid?.()}`, { throwIfNoEntry: false }) && SYSTEM.socket
}

/** The socket of a server that clients must not start themselves. Root's word comes before the environment's. */
export const serviceSocket = (): string | undefined => systemSocket() || process.env.GLOVEBOX_SOCKET || undefined

/** For the operator's commands, which would otherwise show such a user a private store that no agent uses. */
export function refuseUnderSystemGuard(): void {
  if (!systemSocket()) return
  throw new GloveboxError(
    'ERR_UNAUTHORIZED',
    "This user's agents are under the system guard, which it cannot operate.",
    {
      hint: `An administrator runs: sudo ${SYSTEM.operator} COMMAND`,
    },
  )
}
