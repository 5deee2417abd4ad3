import { readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { keyOf, writeWhole } from '../../files.ts'
import { stopKeeper } from '../../sandbox/confine/keeper-link.ts'
import { isRunning } from '../../sandbox/confine/watch.ts'
import { systemPrompt } from '../../scan/system-prompt.ts'
import { DAY_MS } from '../../time.ts'
import { blocked, type Output, specific } from './events.ts'
import { installPrelude } from './prelude.ts'
import { settingsIn } from './settings.ts'
import { sessionsFolder, type Visit } from './visit.ts'

/** Claude Code keeps a conversation for 30 days by default. */
const KEPT_MS = 45 * DAY_MS

function forgetOldSessions(home: string): void {
  for (const folder of readdirSync(sessionsFolder(home)).map((name) => join(sessionsFolder(home), name))) {
    if (Date.now() - statSync(folder).mtimeMs > KEPT_MS) rmSync(folder, { recursive: true, force: true })
  }
}

export async function startSession(visit: Visit): Promise<Output> {
  const { event, client, notes, home, isLocal } = visit
  writeWhole(join(notes, 'started'), '')
  if (event.source === 'fork') writeWhole(join(notes, 'forked'), '')
  if (client.envFile && isLocal) installPrelude(client.envFile, notes)
  forgetOldSessions(home)
  return specific('SessionStart', { additionalContext: systemPrompt })
}

export const agentFile = (notes: string, agent: string): string => join(notes, `agent-${keyOf(agent)}`)

export async function startSubagent({ event, notes }: Visit): Promise<Output> {
  if (event.agent_id) writeWhole(agentFile(notes, event.agent_id), event.session_id)
  return specific('SubagentStart', { additionalContext: systemPrompt })
}

export async function endSession({ event, group }: Visit): Promise<Output> {
  // Background tasks live on through `/clear` and `/resume`.
  if (event.reason !== 'clear' && event.reason !== 'resume') await stopKeeper(group)
  return undefined
}

/** Claude Code loads changed settings at once, and a file that confined code makes exists until it is swept up. */
export async function guardSettings({ event, group, isLocal }: Visit): Promise<Output> {
  if (!isLocal || !['project_settings', 'local_settings', 'skills'].includes(event.source ?? '')) return undefined
  if (isRunning(group))
    return blocked('Glovebox: confined code is running and may have made this change, so it is not loaded.')
  const turnsOff = event.source !== 'skills' && event.file_path && settingsIn(event.file_path).disableAllHooks === true
  return turnsOff
    ? blocked('Glovebox: this change turns off all hooks, and so the guard. It is not loaded.')
    : undefined
}
