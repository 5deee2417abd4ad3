import { homedir } from 'node:os'
import { resolveHome } from '../../home.ts'
import type { Host, Surroundings } from './host.ts'

/** Every host that `setup` can wire and `doctor` can examine. */
export const HOSTS: Record<string, () => Promise<Host>> = {
  'claude-code': async () => (await import('../claude-code/host.ts')).claudeCode,
  openclaw: async () => (await import('../openclaw/host.ts')).openClaw,
  hermes: async () => (await import('../hermes/host.ts')).hermes,
  // Last, since it asks what was found of Claude Code's hook.
  mcp: async () => (await import('../mcp-clients/host.ts')).mcpClients,
}

export const surroundings = (): Surroundings => ({
  home: resolveHome(),
  homeIsSet: Boolean(process.env.GLOVEBOX_HOME),
  userHome: homedir(),
  cwd: process.cwd(),
  env: process.env,
})
