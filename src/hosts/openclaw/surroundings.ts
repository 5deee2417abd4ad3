import { homedir } from 'node:os'
import { resolve } from 'node:path'
import { withoutTilde } from '../../home.ts'
import { own } from '../../json.ts'
import type { AgentRun, AgentSettings, Context } from './events.ts'

/** Where a run's tools work. No hook says so: OpenClaw takes it from the session's record and from its config. */
export interface Surroundings {
  workspace: string | undefined
  /** Where relative paths start. */
  cwd: string | undefined
  /** `exec` runs on this machine unless the call says otherwise, and not in a container or on a node. */
  execIsLocal: boolean
}

const expanded = (path: string): string => resolve(withoutTilde(path, process.env.OPENCLAW_HOME || homedir()))

export function surroundingsOf({ record = {}, config = {} }: AgentRun, context: Context): Surroundings {
  const { agentId = '', trigger, workspaceDir } = context
  const { defaults, entries = {}, list } = config.agents ?? {}
  const agent: AgentSettings | undefined = own(entries, agentId) ?? list?.find(({ id }) => id === agentId)
  // A schedule that has a session of its own always works in the agent's workspace.
  const configured = trigger === 'cron' ? undefined : agent?.cwd?.trim() || defaults?.cwd?.trim()
  const usual = configured ? expanded(configured) : workspaceDir
  const cwd = record.spawnedCwd || usual
  const host = record.execHost ?? agent?.tools?.exec?.host ?? config.tools?.exec?.host ?? 'auto'
  const mode = agent?.sandbox?.mode ?? defaults?.sandbox?.mode ?? 'off'
  return {
    // A model chose a sub-agent's folder, and must not make a workspace of any that it likes.
    workspace: record.spawnedBy ? usual : cwd,
    cwd,
    execIsLocal: host === 'gateway' || (host === 'auto' && mode === 'off'),
  }
}
