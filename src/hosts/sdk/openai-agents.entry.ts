import type { FunctionTool, RunContext, Tool } from '@openai/agents'
import type { Session } from '../../guard/api.ts'
import { isRecord, parsedIfJson, recordOf } from '../../json.ts'
import { asJson, callOf, cannotGuard, type SdkCall, ToolGate, withSystemPrompt } from './tool-gate.ts'

const isFilled = (value: unknown): boolean => typeof value === 'string' && value !== ''

/**
 * An item that the SDK is sure to send as an image or a file. A stranger's record can say `type: "image"` too, and one
 * item that the SDK does not take makes it send them all as JSON.
 */
function isMedia(item: unknown): boolean {
  const { type, detail, ...rest } = recordOf(item)
  if (type !== 'image' && type !== 'file') return false
  if (!Object.keys(rest).every((key) => [type, 'data', 'mediaType', 'mimeType'].includes(key))) return false
  // An image from an MCP server has its data beside its type.
  const payload = rest[type] ?? (type === 'image' && rest)
  const { data, url, id, fileId, mediaType, filename } = recordOf(payload)
  if (data === undefined) return [payload, url, id, fileId].some(isFilled)
  const hasData = isFilled(data) || (data instanceof Uint8Array && data.length > 0)
  return hasData && (type === 'image' || [mediaType, filename].every(isFilled))
}

const isText = (item: unknown): item is { type: 'text'; text: string } =>
  isRecord(item) && item.type === 'text' && typeof item.text === 'string'

/** The SDK sends text, image and file items as they are, and anything else as JSON. */
async function admitOutput(gate: ToolGate, call: SdkCall, output: unknown, keepsShape: boolean): Promise<unknown> {
  const items = [output].flat()
  if (keepsShape || !items.some(isMedia) || !items.every((item) => isMedia(item) || isText(item))) {
    const admitted = await gate.admit({ ...call, result: asJson(output) })
    if (admitted.withheld && keepsShape) throw new Error(admitted.text)
    return !admitted.external ? output : keepsShape ? admitted.result : admitted.text
  }
  const media = items.filter(isMedia) as { type: string }[]
  const parts = items.filter(isText).map(({ text }) => ({ value: text }))
  const admitted = await gate.admit({ ...call, parts, unread: media.map(({ type }) => type) })
  let at = 0
  return admitted.withheld
    ? admitted.text
    : items.map((item) => (isText(item) ? { type: 'text', text: admitted.parts[at++]?.text } : item))
}

/** The SDK keeps a yes under the tool's name, or under one of these keys if it has a namespace or is loaded late. */
function isApproved(context: RunContext, name: string, call?: { callId: string; namespace?: string }): boolean {
  if (!call) return false
  const keys = [
    ['namespaced', call.namespace, name],
    ['deferred_top_level', name],
  ].map((key) => JSON.stringify(key))
  return [name, ...keys].some((toolName) => context.isToolApproved({ toolName, callId: call.callId }) === true)
}

function guardTool(gate: ToolGate, tool: FunctionTool): FunctionTool {
  const keepsShape = tool.outputSchema !== undefined
  return {
    ...tool,
    async needsApproval(context, input, callId) {
      return (await gate.asks(callOf(callId, tool.name, input))) || tool.needsApproval(context, input, callId)
    },
    async invoke(context, input, details) {
      const callId = details?.toolCall?.callId
      const call = callOf(callId, tool.name, parsedIfJson(input))
      const refusal = await gate.refusal(call, isApproved(context, tool.name, details?.toolCall))
      if (refusal && keepsShape) throw new Error(refusal)
      if (refusal) return refusal
      let output: unknown
      try {
        // By default the SDK has already made an error into the output.
        output = await tool.invoke(context, input, details)
      } catch (error) {
        throw await gate.admitError(call, error)
      }
      return admitOutput(gate, call, output, keepsShape)
    },
  }
}

/** The same tools, with each call decided and each result and error admitted. Their own approval rules still hold. */
export function guardTools<Tools extends readonly Tool<never>[]>(session: Session, tools: Tools): Tools {
  const gate = new ToolGate(session)
  return tools.map((tool) => {
    if (tool.type !== 'function') throw cannotGuard(tool.name)
    return guardTool(gate, tool as FunctionTool)
  }) as readonly Tool<never>[] as Tools
}

type Instructions = string | ((...args: never[]) => string | Promise<string>)
type Extended<Given> = Given extends (...args: infer Args) => unknown ? (...args: Args) => Promise<string> : string

/**
 * An agent's settings, with the tools guarded and `systemPrompt` added.
 *
 * @example
 * const agent = new Agent({ name: 'Mail', ...guarded(session, { tools, instructions }) })
 * await session.hear(request)
 * await run(agent, request)
 */
export const guarded = <Settings extends { tools: readonly Tool<never>[]; instructions?: Instructions }>(
  session: Session,
  { instructions, ...settings }: Settings,
): Omit<Settings, 'instructions'> & { instructions: Extended<Settings['instructions']> } => ({
  ...settings,
  tools: guardTools(session, settings.tools),
  instructions: (typeof instructions === 'function'
    ? async (...args: never[]) => withSystemPrompt(await instructions(...args))
    : withSystemPrompt(instructions)) as Extended<Settings['instructions']>,
})
