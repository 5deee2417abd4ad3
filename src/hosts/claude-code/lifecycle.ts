import { existsSync, readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { keyOf, textIn, writeWhole } from '../../files.ts'
import { stopKeeper } from '../../sandbox/confine/keeper-link.ts'
import { isRunning } from '../../sandbox/confine/watch.ts'
import { systemPrompt } from '../../scan/system-prompt.ts'
import type { AgentContext } from '../../server/methods.ts'
import { admitUnseen } from '../unwrapped.ts'
import { blocked, type Output, specific } from './events.ts'
import { installPrelude } from './prelude.ts'
import { settingsIn } from './settings.ts'
import { notesFolder, sessionsFolder, type Visit } from './visit.ts'

/** Claude Code keeps a conversation for 30 days by default. */
const KEPT_MS = 45 * 24 * 3_600_000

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
  if (event.agent_id) writeWhole(agentFile(notes, event.agent_id), '')
  return specific('SubagentStart', { additionalContext: systemPrompt })
}

export async function endSession({ event, group }: Visit): Promise<Output> {
  // Background tasks live on through `/clear` and `/resume`.
  if (event.reason !== 'clear' && event.reason !== 'resume') await stopKeeper(group)
  return undefined
}

/** No event names a fork's parent, but each answer that it inherited names the session that got it. */
function ancestorsOf({ event, isLocal }: Visit): string[] {
  const transcript = (isLocal && event.transcript_path && textIn(event.transcript_path)) || ''
  // In a message's own text the quotes would be escaped, so no content can match.
  const ids = [...transcript.matchAll(/,"requestSessionId":"([\w-]{1,100})"/g)].map(([, id = '']) => id)
  return [...new Set(ids)].filter((id) => id !== event.session_id)
}

const TRANSCRIPT_WAIT_MS = 2000

async function inherit(visit: Visit, guard: AgentContext['guard']): Promise<void> {
  let ancestors = ancestorsOf(visit)
  // Claude Code writes the transcript in the background, so the hook can be the quicker of the two.
  for (let waited = 0; ancestors.length === 0 && visit.isLocal && waited < TRANSCRIPT_WAIT_MS; waited += 50) {
    await sleep(50)
    ancestors = ancestorsOf(visit)
  }
  const statuses = await Promise.all(ancestors.map((id) => guard.session(id).status()))
  const quarantined = statuses.find(({ taint }) => taint === 'quarantined')
  // A session that joins another's group never hears its own user again, which is right only under quarantine.
  if (quarantined) return void (await visit.session({ parent: quarantined.id }).status())
  const isClean = ({ id, taint }: (typeof statuses)[number]) => {
    const notes = notesFolder(visit.home, id)
    return taint === 'clean' && existsSync(join(notes, 'started')) && !existsSync(join(notes, 'forked'))
  }
  if (statuses.length === 0 || !statuses.every(isClean))
    await admitUnseen(visit.session(), 'the conversation before the fork')
}

/** Records what the model got without an event, before anything is decided. */
export async function catchUp(visit: Visit, guard: AgentContext['guard']): Promise<void> {
  if (visit.client.missed) await admitUnseen(visit.session(), 'a call made while the guard was unreachable')
  const forked = join(visit.notes, 'forked')
  // A fork's transcript is written only when it first calls a tool.
  if (!visit.event.hook_event_name.startsWith('Pre') || !existsSync(forked)) return
  await inherit(visit, guard)
  rmSync(forked, { force: true })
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
