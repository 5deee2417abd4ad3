import type { Confinement } from '../../guard/api.ts'
import { isRecord } from '../../json.ts'
import { probeSandbox } from '../../sandbox/confine/confine.ts'
import { hasPrelude, marked, ticketIn, wrapped } from './prelude.ts'
import { limitsShell } from './settings.ts'
import { issueTicket, readTicket } from './tickets.ts'
import type { Visit } from './visit.ts'

/** The tools whose `command` Claude Code runs in its own shell. */
const SHELL_TOOLS = ['Bash', 'Monitor']
const RETRY_MS = 60_000

let probed: Promise<boolean> | undefined

function sandboxWorks(workspace: readonly string[]): Promise<boolean> {
  probed ??= probeSandbox(workspace).then(
    () => true,
    () => {
      // Someone may install it meanwhile.
      setTimeout(() => (probed = undefined), RETRY_MS).unref()
      return false
    },
  )
  return probed
}

const commandIn = (input: unknown): string | undefined =>
  isRecord(input) && typeof input.command === 'string' ? input.command : undefined

export async function canConfine({ event, client, notes, isLocal, places }: Visit): Promise<boolean> {
  if (!isLocal || !SHELL_TOOLS.includes(event.tool_name ?? '') || commandIn(event.tool_input) === undefined)
    return false
  const { workspace } = await places()
  if (workspace.length === 0 || !(await sandboxWorks(workspace))) return false
  // Without the prelude the command has to be wrapped, which would hide it from the user's own rules.
  return hasPrelude(notes) || !limitsShell({ ...client, project: client.project ?? event.cwd })
}

/** The tool's input, changed so that its command runs in the sandbox. */
export function confinedInput({ event, home, notes }: Visit, confinement: Confinement): object {
  const command = commandIn(event.tool_input) ?? ''
  const ticket = issueTicket(notes, { ...confinement, group: event.session_id, home, command })
  const rewritten = (hasPrelude(notes) && marked(command, ticket, notes)) || wrapped(command, ticket, notes)
  return { ...(event.tool_input as object), command: rewritten }
}

/** The input as the model gave it, if the event's is one that `confinedInput` made. */
export function originalInput({ event, notes }: Visit): object | undefined {
  const id = ticketIn(commandIn(event.tool_input) ?? '')
  const ticket = id === undefined ? undefined : readTicket(notes, id)
  return ticket && { ...(event.tool_input as object), command: ticket.command }
}
