import { isRecord, own } from '../../json.ts'
import { patchedFiles, withMediaSorted, withoutFileScheme } from '../assistant/arguments.ts'
import type { Attempt, ToolCall } from '../assistant/protocol.ts'
import { addressOf, type ToolUse } from './events.ts'
import type { Known } from './memory.ts'

type Args = ToolCall['args']

/** As OpenClaw's file tools read a path. */
const pathOf = (path: unknown): unknown => (typeof path === 'string' ? withoutFileScheme(path.replace(/^@/, '')) : path)

const file = (args: Args): Args => ({ ...args, path: pathOf(args.path), file_path: pathOf(args.file_path) })
const media = (args: Args): Args => withMediaSorted(args, ['path', 'paths', 'image', 'images', 'pdf', 'pdfs'])
const settings = (args: Args): Args => ({ ...args, settings_file: '~/.openclaw/openclaw.json' })

const TRANSLATIONS: Record<string, (args: Args) => Args> = {
  read: file,
  write: file,
  edit: file,
  ls: (args) => file({ ...args, path: args.path || '.' }),
  view_image: media,
  pdf: media,
  image_generate: media,
  video_generate: media,
  music_generate: media,
  gateway: settings,
  plugins: settings,
  openclaw: settings,
  apply_patch(args) {
    const { files, deletes } = patchedFiles(args.input)
    return { ...args, files: files.map(pathOf), deletes }
  },
  // Where a command runs by default is no more than where it runs.
  exec: ({ host, ...args }) => (host === 'auto' || host === 'gateway' ? args : { ...args, host }),
  sessions_spawn: (args) => ({ ...args, in_cloud: isRecord(args.placement) && args.placement.kind !== 'local' }),
  message: (args) => withMediaSorted(args, ['media']),
}

/** OpenClaw names an MCP tool `SERVER__TOOL`. Its Code Mode takes the name of the shell tool, and is none. */
function toolOf({ toolName, toolKind }: Pick<ToolUse, 'toolName' | 'toolKind'>): string {
  if (toolKind === 'code_mode_exec') return 'code_mode'
  return toolName.includes('__') && !toolName.startsWith('mcp__') ? `mcp__${toolName}` : toolName
}

/** The call in the terms of its label. */
export function callOf(use: ToolUse, id: string): ToolCall {
  const tool = toolOf(use)
  return { id, tool, args: own(TRANSLATIONS, tool)?.(use.params) ?? use.params }
}

/** A message that names no target goes to the chat that the run is in. */
export function addressed(call: ToolCall, known: Known): Pick<Attempt, 'call' | 'addressee'> {
  if (call.tool !== 'message') return { call }
  const { target, targets } = call.args
  const channel = String(call.args.channel || known.channel || '')
  const here = channel === known.channel ? known.here : undefined
  const addressee = target ? channel && addressOf(channel, String(target)) : here
  // A bare target stays as the user would name it. One with a prefix must not pass for a chat on another service.
  const shown = target && !String(target).includes(':') ? target : addressee || (target && `:${target}`)
  return { call: { ...call, args: { ...call.args, target: shown } }, addressee: (!targets && addressee) || undefined }
}

/** Code that calls tools gets their results where no hook sees them. */
export const callsToolsUnseen = ({ tool }: ToolCall): boolean => tool === 'code_mode' || tool === 'tool_search_code'

export const speaks = ({ tool }: ToolCall): boolean => tool === 'ask_user' || tool === 'progress_card'

export const isConfinable = ({ tool, args }: ToolCall, { surroundings }: Known): boolean =>
  tool === 'exec' &&
  typeof args.command === 'string' &&
  surroundings?.execIsLocal !== false &&
  ['host', 'node', 'elevated', 'env'].every((name) => !args[name])
