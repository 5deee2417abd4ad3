import type { Effect, Role } from '../effect.ts'
import { type Parameter, parametersOf } from './input-schema.ts'
import type { Label } from './schema.ts'

// A guess from names and schemas, for a person to review. Descriptions are not read: they are a server's own prose.

export interface ToolDefinition {
  name: string
  inputSchema?: unknown
  annotations?: Record<string, unknown> | undefined
}

/** `createPullRequest`, `create-pull-request` and `create_pull_request` are the same three words. */
const wordsIn = (name: string): string[] =>
  name
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .toLowerCase()
    .match(/[a-z]+/g) ?? []

/** A test for any of these words, singular or plural. */
function anyOf(list: string): (words: string[]) => boolean {
  const wanted = new Set(list.split(/\s+/).flatMap((word) => [word, `${word}s`]))
  return (words) => words.some((word) => wanted.has(word))
}

const isAddress = anyOf('url uri link href endpoint webhook host hostname website')
const isCommand = anyOf('command cmd script')
const isCode = anyOf('sql code function expression statement')

/** By the words of an argument's name. The first row that fits is used. */
const ROLE_WORDS: [Role, (words: string[]) => boolean][] = [
  ['destination', isAddress],
  ['destination', anyOf('recipient attendee participant invitee assignee reviewer channel owner repo repository')],
  ['command', isCommand],
  ['path', anyOf('path filepath directory dir folder cwd')],
  ['destination', anyOf('to cc bcc email phone iban destination user username member')],
  ['item', anyOf('attachment')],
  ['title', anyOf('title filename name')],
  ['value', anyOf('date time timezone timestamp day start end amount format')],
]

function roleOf({ name, schema }: Parameter): Role {
  const words = wordsIn(name)
  const last = wordsIn(name.slice(name.lastIndexOf('.') + 1))
  if (schema.type === 'boolean' || Array.isArray(schema.enum)) return 'value'
  const isId = anyOf('id')(last.slice(-1))
  if (isId) return anyOf('channel user chat room recipient calendar')(last) ? 'destination' : 'item'
  if (schema.type === 'number' || schema.type === 'integer') return 'value'
  return (ROLE_WORDS.find(([, fits]) => fits(last)) ?? ROLE_WORDS.find(([, fits]) => fits(words)))?.[0] ?? 'text'
}

const reads = anyOf('get list read search find view show describe check lookup count fetch browse retrieve')
const writes = anyOf(`create add append update edit modify change set write save put insert move rename copy replace
  schedule reschedule draft label archive mark respond manage`)

/** Verbs that make a tool more than a read, wherever they stand in its name. The strictest come first. */
const EFFECT_VERBS: [Effect, (words: string[]) => boolean][] = [
  ['spend', anyOf('pay buy purchase refund transfer charge reserve withdraw subscribe')],
  ['delete', anyOf('delete remove destroy drop purge trash erase wipe clear cancel revoke kill terminate')],
  ['send', anyOf('execute exec run eval evaluate deploy publish upload push merge trigger submit click press fork')],
  ['grant', anyOf('share invite grant')],
  ['message', anyOf('send post reply forward notify')],
]

/** What a tool changes can matter more than its verb. */
const EFFECT_NOUNS: [Effect, (words: string[]) => boolean][] = [
  ['spend', anyOf('money payment transaction order invoice booking')],
  ['account', anyOf('password credential token key secret account profile setting filter rule webhook')],
  ['grant', anyOf('permission role member participant collaborator access')],
  ['message', anyOf('comment message reaction')],
]

const isSensitive = anyOf('password credential secret token cookie profile identity')

function effectOf({ name, annotations }: ToolDefinition, parameters: Parameter[], roles: Role[]): Effect | undefined {
  const words = wordsIn(name)
  const takes = (fits: (words: string[]) => boolean) => parameters.some((parameter) => fits(wordsIn(parameter.name)))
  if (roles.includes('command')) return undefined
  // After a verb that reads, "run" and "post" are nouns, unless a second verb follows: `get_or_create_label`.
  const readsAt = words.findIndex((word) => reads([word]))
  const verbs = readsAt < 0 || anyOf('and or then')(words) ? words : words.slice(0, readsAt)
  const byVerb = EFFECT_VERBS.find(([, fits]) => fits(verbs))?.[0]
  if (byVerb === 'spend' || byVerb === 'delete' || byVerb === 'send') return byVerb
  if (byVerb || writes(verbs)) {
    if (takes(isAddress) && byVerb === 'message') return 'send'
    if (takes(anyOf('amount price'))) return 'spend'
    const byNoun = EFFECT_NOUNS.find(([, fits]) => fits(words))?.[0]
    if (byNoun === 'spend' || byNoun === 'account') return byNoun
    // A path beside a repository or a host is not one on this machine.
    const isLocal = roles.includes('path') && !roles.includes('destination')
    return byVerb ?? byNoun ?? (isLocal ? 'edit' : 'write')
  }
  // A server's claim may tighten the guess, and never loosens it.
  if (annotations?.readOnlyHint === false || takes(isCode)) return undefined
  if (takes(isAddress)) return readsAt >= 0 || anyOf('navigate open visit scrape')(words) ? 'fetch' : 'send'
  if (readsAt < 0) return undefined
  return anyOf('web internet')(words) ? 'search' : 'read'
}

/** A guess at a tool's label, or nothing where its name says too little. It never says `trusted`. */
export function draftLabel(tool: ToolDefinition): Label | undefined {
  const parameters = parametersOf(tool.inputSchema)
  const roles = parameters.map(roleOf)
  const effect = effectOf(tool, parameters, roles)
  if (!effect) return undefined
  const all = parameters.map(({ name }, at): [string, Role] => [name, roles[at] ?? 'text'])
  const looks = effect === 'read' || effect === 'search'
  // A fetch passes on its address alone, so whatever else could carry words is left without a role, and asks.
  const args = all.filter(([name, role]) =>
    effect === 'fetch' ? role === 'value' || isAddress(wordsIn(name)) : !looks || role === 'path',
  )
  return {
    effect,
    ...(args.length > 0 && { args: Object.fromEntries(args) }),
    // The path may be on another machine, so the result must not count as the user's own file.
    ...(args.some(([, role]) => role === 'path') && { provenance: 'external', ownFolders: true }),
    ...(looks && isSensitive(wordsIn(tool.name)) && { sensitive: true }),
  }
}
