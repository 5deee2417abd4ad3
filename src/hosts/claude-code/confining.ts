import { fitsPieces } from '../../effects/path-match.ts'
import type { Confinement } from '../../guard/api.ts'
import { isRecord } from '../../json.ts'
import { sandboxWorks } from '../../sandbox/confine/confine.ts'
import { issueTicket, readTicket, ticketFor } from '../confined/tickets.ts'
import { tested, ticketIn, wrapped } from './marks.ts'
import { hasPrelude } from './prelude.ts'
import { limitingRules } from './settings.ts'
import type { Visit } from './visit.ts'

/** The tools whose `command` Claude Code runs in its own shell. */
const SHELL_TOOLS = ['Bash', 'Monitor']

const commandIn = (input: unknown): string | undefined =>
  isRecord(input) && typeof input.command === 'string' ? input.command : undefined

/** A rule such as `curl * | sh` is matched against the whole command, from its first character. */
const spans = (rule: string, command: string): boolean =>
  /[|;&]/.test(rule) && fitsPieces(rule.replace(/\s/g, '').split(/:?\*/), command.replace(/\s/g, ''))

/** The command as Claude Code is to get it. Nothing if every form would hide it from a rule that stops it. */
function rewritten({ event, client, notes }: Visit, command: string): string | undefined {
  const ticket = ticketFor(command)
  const limits = limitingRules({ ...client, project: client.project ?? event.cwd })
  const form = hasPrelude(notes) && !limits.some((rule) => spans(rule, command)) && tested(command, ticket)
  return form || (limits.length === 0 ? wrapped(command, ticket, notes) : undefined)
}

/** Carries out a `confine` decision, and gives the tool's new input. */
type Confiner = (confinement: Confinement) => object

/** Nothing if this call cannot be run in the sandbox. */
export async function confinerOf(visit: Visit): Promise<Confiner | undefined> {
  const { event, home, notes, isLocal } = visit
  const command = commandIn(event.tool_input)
  if (!isLocal || !SHELL_TOOLS.includes(event.tool_name ?? '') || command === undefined) return undefined
  const { workspace } = await visit.places()
  const form = workspace.length > 0 && (await sandboxWorks(workspace)) && rewritten(visit, command)
  if (!form) return undefined
  return (confinement) => {
    issueTicket(notes, { ...confinement, group: event.session_id, home, command })
    return { ...(event.tool_input as object), command: form }
  }
}

/** The input as the model gave it, if the event's is one that a confiner made. */
export function originalInput({ event, notes }: Visit): object | undefined {
  const id = ticketIn(commandIn(event.tool_input) ?? '')
  const ticket = id === undefined ? undefined : readTicket(notes, id)
  return ticket && { ...(event.tool_input as object), command: ticket.command }
}
