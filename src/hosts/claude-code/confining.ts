import { fitsPieces } from '../../effects/path-match.ts'
import type { Confinement } from '../../guard/api.ts'
import { isRecord, walk } from '../../json.ts'
import { sandboxWorks } from '../../sandbox/confine/confine.ts'
import { issueTicket, readTicket, ticketFor } from '../confined/tickets.ts'
import { tested, ticketIn, wrapped } from './marks.ts'
import { hasPrelude } from './prelude.ts'
import { isOurs, settingsFiles, settingsIn, shellRules } from './settings.ts'
import type { Visit } from './visit.ts'

/** The tools whose `command` Claude Code runs in its own shell. */
const SHELL_TOOLS = ['Bash', 'Monitor']

const commandIn = (input: unknown): string | undefined =>
  isRecord(input) && typeof input.command === 'string' ? input.command : undefined

/** A rule such as `curl * | sh` is matched against the whole command, from its first character. */
const spans = (rule: string, command: string): boolean =>
  /[|;&]/.test(rule) && fitsPieces(rule.replace(/\s/g, '').split(/:?\*/), command.replace(/\s/g, ''))

type Settings = Record<string, unknown>[]

/** The command as Claude Code is to get it. Nothing if every form would hide it from a rule that stops it. */
function rewritten({ notes }: Visit, settings: Settings, command: string): string | undefined {
  const ticket = ticketFor(command)
  const limits = settings.flatMap((file) => shellRules(file, 'ask', 'deny'))
  const form = hasPrelude(notes) && !limits.some((rule) => spans(rule, command)) && tested(command, ticket)
  return form || (limits.length === 0 ? wrapped(command, ticket, notes) : undefined)
}

/** The modes in which an allow rule is all that a command needs. */
const BY_RULES = ['default', 'acceptEdits', 'dontAsk']

/**
 * A rule allows this compound command word for word, and no longer matches once it is marked. Claude Code may be told
 * to ignore any settings file, so only the file that it must have loaded counts: the one from which it ran this hook.
 */
function isAllowedWhole({ event, client }: Visit, settings: Settings, command: string): boolean {
  if (!/[|;&]/.test(command) || client.plugin || !BY_RULES.includes(event.permission_mode ?? '')) return false
  if (settings.some((file) => file.allowManagedPermissionRulesOnly)) return false
  const hooked = settings.filter(({ hooks }) => [...walk(hooks)].some(isOurs))
  return hooked.length > 0 && hooked.every((file) => shellRules(file, 'allow').includes(command))
}

/** Carries out a `confine` decision, and gives the fields of the hook's answer. */
type Confiner = (confinement: Confinement) => object

/** Nothing if this call cannot be run in the sandbox. */
export async function confinerOf(visit: Visit): Promise<Confiner | undefined> {
  const { event, client, home, notes, isLocal } = visit
  const command = commandIn(event.tool_input)
  if (!isLocal || !SHELL_TOOLS.includes(event.tool_name ?? '') || command === undefined) return undefined
  const { workspace } = await visit.places()
  if (workspace.length === 0 || !(await sandboxWorks(workspace))) return undefined
  const settings = settingsFiles({ ...client, project: client.project ?? event.cwd }).map(({ file }) =>
    settingsIn(file),
  )
  const form = rewritten(visit, settings, command)
  if (!form) return undefined
  return (confinement) => {
    issueTicket(notes, { ...confinement, group: event.session_id, home, command })
    const updatedInput = { ...(event.tool_input as object), command: form }
    return { updatedInput, ...(isAllowedWhole(visit, settings, command) && { permissionDecision: 'allow' }) }
  }
}

/** The input as the model gave it, if the event's is one that a confiner made. */
export function originalInput({ event, notes }: Visit): object | undefined {
  const id = ticketIn(commandIn(event.tool_input) ?? '')
  const ticket = id === undefined ? undefined : readTicket(notes, id)
  return ticket && { ...(event.tool_input as object), command: ticket.command }
}
