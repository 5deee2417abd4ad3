import { existsSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { textIn } from '../../files.ts'
import type { AgentContext } from '../../server/methods.ts'
import { admitUnseen } from '../unwrapped.ts'
import { agentFile } from './lifecycle.ts'
import { notesFolder, sessionsFolder, type Visit } from './visit.ts'

// A new session is not always a new conversation: a fork has its parent's past, and a sub-agent brings its own.

type Sessions = AgentContext['guard']

/** No event names a fork's parent, but each answer that it inherited names the session that got it. */
function ancestorsOf({ event, isLocal }: Visit): string[] {
  const transcript = (isLocal && event.transcript_path && textIn(event.transcript_path)) || ''
  // In a message's own text the quotes would be escaped, so no content can match.
  const ids = [...transcript.matchAll(/,"requestSessionId":"([\w-]{1,100})"/g)].map(([, id = '']) => id)
  return [...new Set(ids)].filter((id) => id !== event.session_id)
}

const TRANSCRIPT_WAIT_MS = 2000

async function inherit(visit: Visit, guard: Sessions): Promise<void> {
  let ancestors = ancestorsOf(visit)
  // Claude Code writes the transcript in the background, so the hook can be the quicker of the two.
  for (let waited = 0; ancestors.length === 0 && visit.isLocal && waited < TRANSCRIPT_WAIT_MS; waited += 50) {
    await sleep(50)
    ancestors = ancestorsOf(visit)
  }
  await takeOver(visit, guard, ancestors, 'the conversation before the fork')
}

/** Gives this session the taint of others whose content it has. If it is not known which, they count as tainted. */
async function takeOver(visit: Visit, guard: Sessions, others: string[], what: string): Promise<void> {
  const statuses = await Promise.all(others.map((id) => guard.session(id).status()))
  const quarantined = statuses.find(({ taint }) => taint === 'quarantined')
  // A session that joins another's group never hears its own user again, which is right only under quarantine.
  if (quarantined) return void (await visit.session({ parent: quarantined.id }).status())
  const isClean = ({ id, taint }: (typeof statuses)[number]) => {
    const notes = notesFolder(visit.home, id)
    return taint === 'clean' && existsSync(join(notes, 'started')) && !existsSync(join(notes, 'forked'))
  }
  if (statuses.length === 0 || !statuses.every(isClean)) await admitUnseen(visit.session(), what)
}

const REPORTER = /(?<=^<task-id>)[\w-]{1,100}(?=<)/gm

/** The other sessions that began the sub-agents which act or report in this event. A sub-agent outlives `/clear`. */
function foreignParentsOf({ event, home, notes }: Visit): string[] {
  const agents = [event.agent_id ?? [], event.prompt?.match(REPORTER) ?? []].flat()
  return agents
    .filter((agent) => !existsSync(agentFile(notes, agent)) && existsSync(sessionsFolder(home)))
    .flatMap((agent) =>
      readdirSync(sessionsFolder(home)).map((name) => textIn(agentFile(join(sessionsFolder(home), name), agent))),
    )
    .flatMap((parent) => parent || [])
}

/** Records what the model got without an event, before anything is decided. */
export async function catchUp(visit: Visit, guard: Sessions): Promise<void> {
  if (visit.client.missed) await admitUnseen(visit.session(), 'a call made while the guard was unreachable')
  const parents = foreignParentsOf(visit)
  if (parents.length > 0) await takeOver(visit, guard, parents, 'a sub-agent of an earlier conversation')
  const forked = join(visit.notes, 'forked')
  // A fork's transcript is written only when it first calls a tool.
  if (!visit.event.hook_event_name.startsWith('Pre') || !existsSync(forked)) return
  await inherit(visit, guard)
  rmSync(forked, { force: true })
}
