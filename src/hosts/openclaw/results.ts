import { randomUUID } from 'node:crypto'
import { isRecord } from '../../json.ts'
import type { Send } from '../assistant/protocol.ts'
import { callKey } from './calls.ts'
import type { Context, Result, ToolResult } from './events.ts'
import { memory } from './memory.ts'
import { runOf } from './prompts.ts'
import { callOf } from './tools.ts'

/** OpenClaw drops a result that has a longer block. */
const BLOCK = /.{1,45000}/gsu

/** OpenClaw's own warning and fences around web content, plain or in a JSON string. They read as orders. */
const WARNING = /SECURITY NOTICE: The following content is from an EXTERNAL.{0,700}?Send messages to third parties/gs
const FENCE =
  /<<<(?:END_)?EXTERNAL_UNTRUSTED_CONTENT id=\\{0,3}"[\da-f]{1,32}\\{0,3}">>>(?:(?:\\{1,2}n|\n)Source: [\w ]{1,30}(?:\\{1,2}n|\n)---)?/g
const FENCED_TOOLS = ['web_fetch', 'web_search', 'x_search', 'browser', 'tool_call', 'tool_search', 'tool_describe']

const unfenced = (text: string): string => text.replace(WARNING, '').replace(FENCE, '').trim()

const withText = (text: string): Result => ({ content: [{ type: 'text', text }] })

/** `tool_call` gives a tool's result as JSON in its text, and as it was in its details unless that is too large. */
function contentOf({ toolName, result }: ToolResult): Result['content'] {
  const inner = toolName === 'tool_call' && isRecord(result.details) ? result.details.result : undefined
  return isRecord(inner) && Array.isArray(inner.content) ? inner.content : result.content
}

export async function afterCall(send: Send, event: ToolResult, context: Context): Promise<Result | undefined> {
  const { toolName, toolCallId, args, isError = false, result } = event
  const key = callKey(context, toolCallId)
  const { call = callOf({ toolName, params: args }, randomUUID()), refusal } = memory.calls.get(key)?.ruling ?? {}
  memory.calls.delete(key)
  if (refusal) return withText(refusal)

  const content = contentOf(event)
  const isFenced = FENCED_TOOLS.includes(content === result.content ? toolName : call.tool)
  const given = content.flatMap(({ type, text = '' }) => (type === 'text' ? [isFenced ? unfenced(text) : text] : []))
  const others = content.filter(({ type }) => type !== 'text')
  const { texts, notice, withheld } = await send('result', (await runOf(send, context)).run, {
    call,
    parts: (given.length > 0 ? given : ['']).map((value) => ({ value })),
    unread: others.map(({ type, mimeType }) => mimeType ?? type),
    error: isError || (isRecord(result.details) && Boolean(result.details.exitCode)),
  })
  if (withheld) return withText(texts?.[0] ?? '')
  // What was taken out before the scan must not be delivered either.
  if (!texts && !notice && !isFenced && content === result.content) return undefined
  const blocks = [...(texts ?? given), notice ?? ''].flatMap((text) => text.match(BLOCK) ?? [])
  return { content: [...blocks.map((text) => ({ type: 'text', text })), ...others] }
}
