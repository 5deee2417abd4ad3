import type { Part } from '../../guard/api.ts'
import { isRecord, own, parsedIfJson } from '../../json.ts'
import { patchedFiles, withMediaSorted } from '../assistant/arguments.ts'
import type { Delivery, ToolCall } from '../assistant/protocol.ts'

type Args = ToolCall['args']

const pictures = (args: Args) => withMediaSorted(args, ['image_url', 'video_url', 'reference_image_urls'])

const TRANSLATIONS: Record<string, (args: Args) => Args> = {
  patch: (args) => ({ ...args, ...patchedFiles(args.patch) }),
  search_files: (args) => ({ ...args, path: args.path || '.' }),
  vision_analyze: pictures,
  video_analyze: pictures,
  image_generate: pictures,
  video_generate: pictures,
}

/** The call in the terms of its label. */
export const translated = (call: ToolCall): ToolCall => ({
  ...call,
  args: own(TRANSLATIONS, call.tool)?.(call.args) ?? call.args,
})

export const speaks = ({ tool }: ToolCall): boolean => tool === 'clarify'

/** A result that holds pictures. Every other is text, nearly always JSON. */
const isMultimodal = (result: unknown): result is { content: unknown[]; text_summary?: unknown } =>
  isRecord(result) && result._multimodal === true && Array.isArray(result.content)

const textOf = (block: unknown): string | undefined =>
  isRecord(block) && typeof block.text === 'string' ? block.text : undefined

export function readResult({ tool }: ToolCall, result: unknown): { parts: Part[]; unread: string[]; error: boolean } {
  if (isMultimodal(result)) {
    const texts = result.content.flatMap((block) => textOf(block) ?? [])
    const unread = texts.length < result.content.length ? ['image/*'] : []
    return { parts: [{ value: texts.join('\n') }], unread, error: false }
  }
  const fields = parsedIfJson(result)
  const error = isRecord(fields) && Boolean(fields.error || fields.exit_code)
  // An MCP server's text is taken out of its JSON string, so that the guard sees a list of mail as a list.
  const values = tool.startsWith('mcp__') && isRecord(fields) ? Object.values(fields) : [result]
  return { parts: values.map((value) => ({ value })), unread: [], error }
}

/** What the model gets in place of `result`. */
export function deliveredResult(result: unknown, { texts, notice, withheld }: Delivery): unknown {
  if (!texts && !notice) return result
  const failed = isRecord(parsedIfJson(result)) && /^\s*\{\s*"error"/.test(String(result))
  if (!isMultimodal(result) || withheld) {
    const own = typeof result === 'string' ? result : JSON.stringify(result)
    const text = texts ? texts.join('\n\n') : `${own}\n\n${notice}`
    // Hermes tells a failure by how the text begins.
    return failed && texts ? `Error: ${text}` : text
  }
  const text = texts?.join('\n\n') ?? notice
  const kept = result.content.filter((block) => !texts || textOf(block) === undefined)
  return { ...result, content: [{ type: 'text', text }, ...kept], text_summary: text }
}
