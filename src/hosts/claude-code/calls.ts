import { existsSync } from 'node:fs'
import { isAbsolute, resolve } from 'node:path'
import { forbiddenNote } from '../../fetch/forbidden.ts'
import type { Call, Decision } from '../../guard/api.ts'
import { sharedTable } from '../../guard/shared-table.ts'
import { isRecord, recordOf, stringsOf } from '../../json.ts'
import { carryScratch, scratchPathsIn } from '../../sandbox/confine/scratch.ts'
import { spare } from '../../sandbox/confine/watch.ts'
import { admitUnseen, labelOf } from '../unwrapped.ts'
import { confinerOf, originalInput } from './confining.ts'
import { type Output, permission, specific } from './events.ts'
import { agentFile } from './lifecycle.ts'
import { noteScheduled } from './prompts.ts'
import { shapeOf } from './shapes.ts'
import type { Visit } from './visit.ts'

const FOR_THE_TASK = 'A yes also covers the same again until the next request, for an hour at most.'

/** After `cat a; cd ..` the event names the new folder, but the result has to be judged from the old one. */
const startFolders = sharedTable<string>('start folders', 2000)

function callOf({ event, notes }: Visit, args: unknown): Call {
  const { tool_name: tool = '', tool_use_id: id, hook_event_name: name } = event
  const key = `${event.session_id} ${id}`
  if (id && name === 'PreToolUse' && event.cwd !== undefined) startFolders.set(key, event.cwd)
  const cwd = startFolders.get(key) ?? event.cwd
  // To write to one of the session's own sub-agents is no more than to start one.
  const isToOwnAgent = tool === 'SendMessage' && isRecord(args) && existsSync(agentFile(notes, String(args.to)))
  return { id, tool: isToOwnAgent ? 'Agent' : tool, args: tool === 'Glob' ? rooted(recordOf(args)) : args, cwd }
}

/** A pattern that is absolute, or climbs, lists another folder than `path`. */
function rooted(args: Record<string, unknown>): Record<string, unknown> {
  const start = String(args.pattern)
    .split(/[*?[{]/, 1)
    .join()
  if (isAbsolute(start) || start.startsWith('~/')) return { ...args, path: start }
  return start.includes('..') ? { ...args, path: `${args.path ?? '.'}/${start}` } : args
}

/** Claude Code's prompt has only Yes and No, so the question says how far a yes reaches. */
const reasonOf = ({ message, answers }: Decision): string =>
  `Glovebox: ${message}${answers?.includes('task') ? ` ${FOR_THE_TASK}` : ''}`

async function syncScratch({ event, group, isLocal, places }: Visit, direction: 'in' | 'out'): Promise<void> {
  const named = scratchPathsIn(stringsOf(event.tool_input).join('\n'))
  if (isLocal && (direction === 'in' || named.length > 0)) carryScratch(group, direction, named, await places())
}

export async function beforeCall(visit: Visit): Promise<Output> {
  // Claude Code would check these words against the user's rules, and the prelude would run those of the ticket.
  if (originalInput(visit))
    return permission('PreToolUse', 'deny', "Glovebox: the command starts with the guard's own mark.")
  const input = visit.event.tool_input
  const confiner = await confinerOf(visit)
  const session = visit.session({ confines: confiner !== undefined })
  const decision = await session.decide({ ...callOf(visit, input), hostAsks: true })
  const { outcome, confinement } = decision
  if (outcome === 'deny') return permission('PreToolUse', 'deny', reasonOf(decision))

  noteScheduled(visit)
  await syncScratch(visit, confinement ? 'in' : 'out')
  // Never `allow`, which would skip the host's own prompt: only the host knows which of its rules are in force.
  if (confinement && confiner) return specific('PreToolUse', { updatedInput: confiner(confinement) })
  return outcome === 'allow' ? undefined : permission('PreToolUse', 'ask', reasonOf(decision))
}

/** A skill's inline command can be neither confined nor asked about, and no event shows its output. */
export async function beforeSkillCommand(visit: Visit): Promise<Output> {
  const session = visit.session()
  const call = callOf(visit, visit.event.tool_input)
  const decision = await session.decide({ ...call, hostAsks: true })
  if (decision.outcome !== 'allow') return permission('PreSkillShellCommand', 'deny', `Glovebox: ${decision.message}`)
  const { withheld, text } = await session.admit({ ...call, id: decision.id, result: '' })
  return withheld ? permission('PreSkillShellCommand', 'deny', text) : undefined
}

export async function afterCall(visit: Visit): Promise<Output> {
  const { hook_event_name: name, tool_response: response, error } = visit.event
  const session = visit.session()
  const input = originalInput(visit) ?? visit.event.tool_input
  const call = callOf(visit, input)
  // A call that asked and then ran got a yes.
  const approved = call.id !== undefined && (await session.confirm(call.id, 'task'))
  if (approved && visit.isLocal && isRecord(input) && typeof input.file_path === 'string') {
    spare(visit.group, resolve(call.cwd ?? '/', input.file_path))
  }

  if (name === 'PostToolUseFailure') {
    // This text reaches the model whatever a hook says, so it can only be recorded and labelled.
    const admitted = await session.admit({ ...call, result: error ?? '', error: true })
    if (admitted.withheld) await admitUnseen(visit.session(), `a failed call of ${call.tool}`)
    const additionalContext = admitted.external ? labelOf("this error's text", admitted) : admitted.notice
    return additionalContext ? specific(name, { additionalContext }) : undefined
  }

  const { parts, unread, rebuild, bare } = shapeOf(call.tool, response)
  const admitted = await session.admit({ ...call, parts, unread })
  const isForbidden = call.tool === 'WebFetch' && isRecord(response) && response.code === 403
  const notes = [
    admitted.notice,
    admitted.external && (bare || unread?.length) && labelOf('this result', admitted),
    isForbidden && isRecord(input) && forbiddenNote(String(input.url)),
  ].filter(Boolean)
  const fields = {
    ...(admitted.external && parts.length > 0 && { updatedToolOutput: rebuild(admitted.parts, admitted.withheld) }),
    ...(notes.length > 0 && { additionalContext: notes.join('\n') }),
  }
  return Object.keys(fields).length > 0 ? specific(name, fields) : undefined
}
