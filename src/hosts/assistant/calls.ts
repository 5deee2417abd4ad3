import { resolve } from 'node:path'
import type { Config } from '../../config/schema.ts'
import { findLabel, labelFor, splitName } from '../../effects/labels/lookup.ts'
import type { Confinement } from '../../guard/api.ts'
import { settingOf } from '../../guard/setting.ts'
import { withoutTilde } from '../../home.ts'
import { walk } from '../../json.ts'
import { isOwner } from '../../policy/owner.ts'
import { checkReply } from '../../policy/reply.ts'
import { emptyState } from '../../policy/state.ts'
import { sandboxWorks } from '../../sandbox/confine/confine.ts'
import { quoted } from '../../shell-word.ts'
import { issueTicket, runnerOf } from '../confined/tickets.ts'
import { OWN_SERVER, ownCallId } from '../mcp/server-name.ts'
import type { Attempt, Delivery, Events, Ruling, ToolCall } from './protocol.ts'
import { notesOf, type Visit } from './visit.ts'

const MESSAGE_TEXTS = ['message', 'caption']

/** Both hosts rewrite the punctuation in a name, and the user's labels have it as it was. */
function spelt(name: string, known: object = {}): string {
  const plain = (text: string) => text.toLowerCase().replace(/[^a-z\d]/g, '_')
  return Object.hasOwn(known, name) ? name : (Object.keys(known).find((key) => plain(key) === plain(name)) ?? name)
}

function named(call: ToolCall, { servers, tools }: Config): ToolCall {
  const { server, tool } = splitName(call)
  if (server === undefined) return call
  const configured = spelt(server, servers)
  return { ...call, tool: `mcp__${configured}__${spelt(tool, { ...tools, ...servers?.[configured]?.tools })}` }
}

/** Glovebox's own tools run in another folder than the host's, so they are given the very paths that are judged. */
function absolutePaths({ run, config, options }: Visit, call: ToolCall): Record<string, string> {
  const found = findLabel(call, config)
  const roles = Object.entries((found && labelFor(found.label, call.args).args) ?? {})
  const absolute = (path: string) =>
    resolve(call.cwd ?? run.workspace ?? '/', withoutTilde(path, options.userHome ?? '~'))
  const paths = roles.filter(([name, role]) => role === 'path' && typeof call.args[name] === 'string')
  return Object.fromEntries(paths.map(([name]) => [name, absolute(String(call.args[name]))]))
}

/** These arguments are an answer, so every text in them is checked as one. */
async function checkedTexts({ session }: Visit, args: ToolCall['args'], names = Object.keys(args)) {
  const spoken = Object.fromEntries(Object.entries(args).filter(([name]) => names.includes(name)))
  const checked = new Map<unknown, string>()
  for (const text of walk(spoken)) if (typeof text === 'string') checked.set(text, await session().checkReply(text))
  return JSON.parse(JSON.stringify(spoken), (_, value) => checked.get(value) ?? value) as ToolCall['args']
}

async function canConfine(visit: Visit): Promise<boolean> {
  const { workspace } = (await settingOf(visit, emptyState(), visit.options)).places
  return visit.isLocal && workspace.length > 0 && sandboxWorks(workspace)
}

/** The last word is not read. It lets the host's own rules, and a person, see what will run. */
function confined(visit: Visit, command: string, confinement: Confinement): string {
  const notes = notesOf(visit)
  const ticket = issueTicket(notes, { ...confinement, home: visit.home, command })
  return `${runnerOf(notes)} ${ticket} ${quoted(command)} 3>/dev/null`
}

export async function decideCall(visit: Visit, attempt: Attempt): Promise<Ruling> {
  const { hostAsks, confinable, addressee, speaks } = attempt
  const call = named(attempt.call, visit.config)
  const { server, tool } = splitName(call)
  const isToOwner = addressee !== undefined && isOwner(visit.config, addressee)
  const changes: ToolCall['args'] = {
    ...(server === OWN_SERVER && absolutePaths(visit, call)),
    ...(isToOwner && (await checkedTexts(visit, call.args, MESSAGE_TEXTS))),
    ...(speaks && (await checkedTexts(visit, call.args))),
  }
  call.args = { ...call.args, ...changes, ...(isToOwner && { target: addressee }) }
  // Those tools work out the same id, and so join this session and this decision.
  if (server === OWN_SERVER) call.id = ownCallId(visit.run.host, tool, call.args)

  // A call cannot wait for the inbox, so one that the host cannot ask about is refused and parked.
  const unattended = visit.run.unattended === true || !hostAsks
  const session = visit.session({ unattended, confines: confinable === true && (await canConfine(visit)) })
  const { outcome, message, answers, confinement } = await session.decide({ ...call, hostAsks, idMayRecur: true })
  if (confinement) changes.command = confined(visit, String(call.args.command), confinement)
  if (outcome === 'deny') return { call, refusal: `Glovebox did not run this call. ${message}` }
  const question = { message, coversTask: answers?.includes('task') === true }
  return { call, ...(Object.keys(changes).length > 0 && { changes }), ...(outcome === 'ask' && { question }) }
}

export async function admitResult({ session }: Visit, { call, ...result }: Events['result'][0]): Promise<Delivery> {
  const { external, withheld, parts, text, notice } = await session().admit({ ...call, ...result })
  if (withheld) return { withheld, texts: [text] }
  return { withheld, ...(external && { texts: parts.map(({ text }) => text) }), ...(notice && { notice }) }
}

export function checkReplies(
  { session, config }: Visit,
  { texts, unattributed }: Events['reply'][0],
): Promise<string[]> {
  const check = (text: string) =>
    unattributed ? checkReply(text, { ...emptyState(), taint: 'tainted' }, config) : session().checkReply(text)
  return Promise.all(texts.map(check))
}
