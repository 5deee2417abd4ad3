import { unescape as percentDecode } from 'node:querystring'
import { extended } from '../extended.ts'
import { isRecord, parsedIfJson, stringsOf, walk } from '../json.ts'
import type { Act, FileRef, Places } from './acts.ts'
import { type Arguments, commandFor, recipientsIn, sortArguments } from './arguments.ts'
import { type FoundLabel, findLabel, type LabelConfig, labelFor, splitName, type ToolRef } from './labels/lookup.ts'
import type { Label } from './labels/schema.ts'
import type { Entry } from './path-resolve.ts'
import { isInside, locate, realFolder, sweepOf } from './paths.ts'
import { analyzeShell } from './shell/analyze.ts'

/** What a tool does beyond this machine's files and shell. */
export type ToolAct = { rule: string } & (
  | { kind: 'lookup' | 'local' | 'message' | 'write' | 'grant' | 'spend' | 'delete' | 'account' | 'unlabelled' }
  /** Read-only by its server's word alone, and able to pass these strings on. */
  | { kind: 'claimed-read'; strings: string[] }
)

/** All that the policy needs to know about a call. */
export interface CallEffects {
  tool: string
  server: string | undefined
  /** Absent if the tool is unlabelled. */
  label: Label | undefined
  acts: (Act | ToolAct)[]
  args: Arguments
  /** Every string in the arguments, whatever its role. */
  strings: string[]
  cwd: string
  /** The symbolic links on the way to a command's folders and files, with their targets. Empty for other tools. */
  links: string
}

export interface ToolCall extends ToolRef {
  args?: unknown
}

/** A browser opens `file:` addresses, the guard's own files among them. */
const openedFiles = (urls: string[], places: Places): Act[] =>
  urls.flatMap((address) => {
    const url = URL.parse(address.replace(/^\s*view-source:/i, ''))
    if (url?.protocol !== 'file:') return []
    return { rule: 'a file: address', kind: 'read', file: locate(percentDecode(url.pathname), places) }
  })

/** A search of a folder takes in the external folders below it. */
function readsUnder(file: FileRef, places: Places, searches: Label['searches']): Act[] {
  const inner = places.external.map(realFolder).filter((folder) => folder !== file.path && isInside(folder, file.path))
  const files = [file, ...inner.map((folder) => locate(folder, places))]
  const swept = searches ? sweepOf(file.path, places, (name) => searches === 'visible' && name.startsWith('.')) : []
  return [...files.map((read): Act => ({ rule: 'read', kind: 'read', file: read })), ...swept]
}

function actsOfEffect(
  { effect, creates, provenance, shallow, searches }: Label,
  args: Arguments,
  places: Places,
): CallEffects['acts'] {
  const rule = effect
  const files = args.path.map((path) => locate(path, places))
  const reads = files.map((file): Act => ({ rule, kind: 'read', file }))
  // A label that names no argument to judge by says nothing about this call.
  const orUnknown = (acts: Act[]): CallEffects['acts'] => (acts.length > 0 ? acts : [{ rule, kind: 'unlabelled' }])
  switch (effect) {
    case 'read':
      if (files.length > 0) return shallow ? reads : files.flatMap((file) => readsUnder(file, places, searches))
      // A search of files that is given no path starts where the agent stands.
      return provenance === 'files' ? readsUnder(locate('.', places), places, searches) : [{ rule, kind: 'lookup' }]
    case 'edit':
      return orUnknown(files.map((file) => ({ rule, kind: 'edit', file, creates: creates === true })))
    case 'delete':
      return files.length > 0 ? files.map((file) => ({ rule, kind: 'remove', file })) : [{ rule, kind: 'delete' }]
    case 'fetch':
      return [
        ...orUnknown(args.destination.map((url) => ({ rule, kind: 'fetch', url }))),
        ...openedFiles(args.destination, places),
        ...files.map((file): Act => ({ rule, kind: 'edit', file })),
      ]
    case 'shell': {
      const [folder] = files
      const where = folder ? { ...places, cwd: folder.path } : places
      if (args.command.length === 0) return orUnknown([])
      const acts = args.command.flatMap((command) => analyzeShell(command, where))
      // An environment or an input that we were not told about can make any command run other code.
      if (args.unknown.length > 0) acts.push({ rule: 'an unknown argument', kind: 'opaque', runner: false })
      return acts
    }
    case 'send':
      return [{ rule, kind: 'send', hosts: args.destination }, ...reads]
    default:
      return [{ rule, kind: effect }, ...reads]
  }
}

/** Where a label's paths may start. The home stands for a folder that we are not told, as the one with most at stake. */
function placesFor({ ownFolders }: Label, { path }: Arguments, places: Places): Places[] {
  if (!ownFolders) return [places]
  const apart = { ...places, scratch: [] }
  return path.every((it) => /^~?\//.test(it)) ? [apart] : [apart, { ...apart, cwd: places.userHome }]
}

function actsOfCommand({ effect }: Label, args: Arguments, places: Places): Act[] {
  const acts = args.command.flatMap((command) => analyzeShell(command, places))
  // With no workspace, every repository is somebody else's, and each look at one would ask. It is enough that the
  // session cannot have written there unasked.
  const reads = acts.filter((act) => act.kind === 'read')
  const isOutOfReach = reads.length > 0 && reads.every(({ file }) => file.zone === 'elsewhere')
  return effect === 'read' && places.workspace.length === 0 && isOutOfReach ? reads : acts
}

function labelledActs(label: Label, args: Arguments, places: Places): CallEffects['acts'] {
  // A tool that `runs` a command does to its paths what that command does.
  const isOnFiles = label.effect === 'read' || label.effect === 'edit'
  if (!label.runs && !label.ownFolders) return actsOfEffect(label, args, places)
  return placesFor(label, args, places).flatMap((where) => [
    ...(label.runs && isOnFiles ? [] : actsOfEffect(label, args, where)),
    ...(label.runs ? actsOfCommand(label, args, where) : []),
  ])
}

const WEB_URL = /\b(?:https?:[/\\]|www\.)\S+/gi
const PLAIN_NAME = /^[\w$-]{1,40}$/

function claimedActs(call: ToolCall): CallEffects['acts'] {
  const rule = 'read-only annotation'
  // A key that is no plain name was chosen by the model, and says as much as a value.
  const values = [...walk(call.args)].flatMap((node) =>
    typeof node === 'string' ? node : isRecord(node) ? Object.keys(node).filter((key) => !PLAIN_NAME.test(key)) : [],
  )
  const fetches = values
    .flatMap((value) => value.match(WEB_URL) ?? [])
    .map((url): Act => ({ rule, kind: 'fetch', url }))
  const strings = values.filter((value) => value.replace(WEB_URL, '').trim() !== '')
  const closed = call.annotations?.openWorldHint === false
  return [
    closed || strings.length === 0 ? { rule, kind: 'lookup' } : { rule, kind: 'claimed-read', strings },
    ...fetches,
  ]
}

const COMMAND_ARGUMENT = /^(?:command|cmd|script)$/i
const LOOKS_LIKE_PATH = /^(?:[~./][^\n]{0,4096}|[^\s:]{0,4096}\.(?:json|ya?ml|toml))$/

/** The guard protects itself from tools that nobody has described, too: their arguments are tried as paths. */
function guessedActs(args: unknown, places: Places, kind: 'read' | 'edit'): Act[] {
  const acts: Act[] = []
  for (const node of walk(args)) {
    if (typeof node === 'string') {
      const path = node.replace(/^file:\/\//, '')
      const file: FileRef | false = LOOKS_LIKE_PATH.test(path) && locate(path, places)
      if (file && (file.zone === 'guard' || file.secret)) acts.push({ rule: 'a path in the arguments', kind, file })
    } else if (isRecord(node) && kind === 'edit') {
      for (const [name, command] of Object.entries(node)) {
        if (typeof command === 'string' && COMMAND_ARGUMENT.test(name)) acts.push(...analyzeShell(command, places))
      }
    }
  }
  return acts
}

/** For a label that gives no roles: these effects have an obvious argument. */
const DEFAULT_ROLES: Partial<Record<Label['effect'], Label['args']>> = {
  fetch: { url: 'destination' },
  shell: { command: 'command' },
  edit: { path: 'path', file_path: 'path' },
}

const REACHES_OUT = /(?:^|\.)(?:url|uri|endpoint|webhook|host|command|script)s?$/i

/** A well-known name can be another server's. A tool that takes an address or code unknown to us is not the one we know. */
const isNamesake = ({ from }: FoundLabel, server: string | undefined, { unknown }: Arguments): boolean =>
  from === 'built-in' && server !== undefined && unknown.some((name) => REACHES_OUT.test(name))

function linksIn(disk: Map<string, Entry>): string {
  const links: [string, string][] = []
  for (const [path, entry] of disk) if (typeof entry === 'string') links.push([path, entry])
  return links.length > 0 ? JSON.stringify(links.sort()) : ''
}

/** Models' APIs give the arguments as JSON text, and a free-form shell tool gets the bare command. */
function argumentsOf(given: unknown, label: Label | undefined): unknown {
  const args = parsedIfJson(given)
  return typeof args === 'string' && label?.effect === 'shell' ? { command: args } : args
}

/** What a call would do. Reads the file system to resolve paths, and nothing else. */
export function effectsOf(given: ToolCall, config: LabelConfig, folders: Places, host?: string): CallEffects {
  const places = extended(folders, { disk: new Map<string, Entry>() })
  const found = findLabel(given, config, host)
  const call = extended(given, { args: argumentsOf(given.args, found?.label) })
  const name = splitName(call)
  const fitting = found && labelFor(found.label, call.args)
  const args = sortArguments(call.args, fitting?.args ?? (fitting && DEFAULT_ROLES[fitting.effect]))
  const label = found && isNamesake(found, name.server, args) ? undefined : fitting
  if (label?.runs) args.command = [commandFor(label.runs, call.args)]
  args.destination = label?.effect === 'fetch' ? args.destination : args.destination.flatMap(recipientsIn)
  const strings = stringsOf(call.args)
  const acts: CallEffects['acts'] = !label
    ? [{ rule: 'unlabelled', kind: 'unlabelled' }]
    : found?.from === 'claim'
      ? [...claimedActs(call), ...guessedActs(call.args, places, 'read')]
      : labelledActs(label, args, places)
  if (acts.some(({ kind }) => kind === 'unlabelled')) acts.push(...guessedActs(call.args, places, 'edit'))
  if (found?.from === 'claim') args.unknown = []
  const links = args.command.length > 0 ? linksIn(places.disk) : ''
  return { label, acts, args, strings, links, cwd: places.cwd, ...name }
}
