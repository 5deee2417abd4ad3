import type { Instructions, ModelMessage, Tool, ToolApprovalStatus, ToolSet } from 'ai'
import { LRUCache } from 'lru-cache'
import type { Admitted, Session } from '../../guard/api.ts'
import { digestOf } from '../../guard/digest.ts'
import { isRecord, own } from '../../json.ts'
import { systemPrompt } from '../../scan/system-prompt.ts'
import { asJson, callOf, cannotGuard, type SdkCall, ToolGate, withSystemPrompt } from './tool-gate.ts'

type ModelOutput = Awaited<ReturnType<NonNullable<Tool['toModelOutput']>>>
type ContentPart = Extract<ModelOutput, { type: 'content' }>['value'][number]
type ExecuteOptions = Parameters<NonNullable<Tool['execute']>>[1]

/** A person's yes to this call, not yet spent. The SDK too acts only on those in the last message. */
function isApproved({ toolCallId, messages }: { toolCallId: string; messages: ModelMessage[] }): boolean {
  const last = messages.at(-1)
  if (last?.role !== 'tool') return false
  if (last.content.some((part) => part.type === 'tool-result' && part.toolCallId === toolCallId)) return false
  const approved = last.content.flatMap((part) =>
    part.type === 'tool-approval-response' && part.approved ? [part.approvalId] : [],
  )
  return messages.some(
    ({ role, content }) =>
      role === 'assistant' &&
      Array.isArray(content) &&
      content.some(
        (part) =>
          part.type === 'tool-approval-request' &&
          !part.isAutomatic &&
          part.toolCallId === toolCallId &&
          approved.includes(part.approvalId),
      ),
  )
}

/** A file can be given as plain text too. */
function textIn(part: ContentPart): string | undefined {
  const inner = part.type === 'file' ? part.data : part
  return inner.type === 'text' ? inner.text : undefined
}

/** What the model may read of an output that is already in the SDK's own form. */
async function admitView(gate: ToolGate, call: SdkCall, view: ModelOutput): Promise<[ModelOutput, Admitted]> {
  if (view.type !== 'content') {
    const error = view.type !== 'text' && view.type !== 'json'
    const admitted = await gate.admit({ ...call, error, result: asJson('value' in view ? view.value : view.reason) })
    return [admitted.external ? { type: error ? 'error-text' : 'text', value: admitted.text } : view, admitted]
  }
  const texts = view.value.flatMap((part) => textIn(part) ?? [])
  const unread = view.value.flatMap((part) =>
    textIn(part) === undefined ? ['mediaType' in part ? String(part.mediaType) : part.type] : [],
  )
  const admitted = await gate.admit({ ...call, parts: texts.map((value) => ({ value })), unread })
  if (admitted.withheld) return [{ type: 'text', value: admitted.text }, admitted]
  if (!admitted.external) return [view, admitted]
  let at = 0
  const value = view.value.map((part): ContentPart => {
    if (textIn(part) === undefined) return part
    const text = admitted.parts[at++]?.text ?? ''
    return part.type === 'text' ? { ...part, text } : { type: 'text', text }
  })
  return [{ ...view, value }, admitted]
}

const isStream = (value: unknown): value is AsyncIterable<unknown> => isRecord(value) && Symbol.asyncIterator in value

/** The SDK runs this one itself, over the names and descriptions of the application's own tools. */
const TOOL_SEARCH = Symbol.for('vercel.ai.toolSearch')

type Caller = { bind?(tools: ToolSet): Tool }

function guardTool(gate: ToolGate, name: string, tool: Tool): Tool {
  if (TOOL_SEARCH in tool) return tool
  const guardedTool = withGate(gate, name, tool)
  // The SDK replaces a tool that calls others, such as a code runner, by what `bind` gives. No copy has this property.
  const { experimental_toolCaller: caller } = tool as { experimental_toolCaller?: Caller }
  if (!caller?.bind) return guardedTool
  const bind = (tools: ToolSet) => withGate(gate, name, caller.bind?.(tools) ?? tool)
  return Object.defineProperty(guardedTool, 'experimental_toolCaller', { value: { ...caller, bind } })
}

function withGate(gate: ToolGate, name: string, tool: Tool): Tool {
  const { execute, needsApproval, toModelOutput } = tool
  if (!execute) throw cannotGuard(name)
  const views = new LRUCache<string, ModelOutput>({ max: 1000 })
  const keyOf = ({ id }: SdkCall, output: unknown) => digestOf([id, asJson(output)])

  async function read(call: SdkCall, toolCallId: string, output: unknown) {
    const plain = (
      typeof output === 'string' ? { type: 'text', value: output } : { type: 'json', value: output }
    ) as ModelOutput
    return admitView(gate, call, (await toModelOutput?.({ toolCallId, input: call.args, output })) ?? plain)
  }

  /** Yields the tool's preliminary outputs, which only the application sees, and then its admitted one. */
  async function* run(input: unknown, options: ExecuteOptions): AsyncGenerator<unknown> {
    const call = callOf(options.toolCallId, name, input)
    const refusal = await gate.refusal(call, isApproved(options))
    if (refusal) throw new Error(refusal)
    let output: unknown
    let reading: [ModelOutput, Admitted]
    try {
      const started = await execute?.call(tool, input, options)
      if (!isStream(started)) output = started
      else for await (output of started) yield output
      // The tool's own `toModelOutput` runs in here, and its error can quote the output.
      reading = await read(call, options.toolCallId, output)
    } catch (error) {
      throw await gate.admitError(call, error)
    }
    const [view, admitted] = reading
    if (admitted.withheld) throw new Error(admitted.text)
    // The application gets the output in its own type, and with hidden text out in case it is sent on some other way.
    const changed = !toModelOutput && digestOf(admitted.result) !== digestOf(asJson(output))
    if (changed) output = admitted.result
    views.set(keyOf(call, output), view)
    yield output
  }

  async function lastOf(input: unknown, options: ExecuteOptions): Promise<unknown> {
    let output: unknown
    for await (output of run(input, options));
    return output
  }

  return {
    ...tool,
    execute: execute.constructor.name === 'AsyncGeneratorFunction' ? run : lastOf,
    async needsApproval(input, options) {
      const asks = await gate.asks(callOf(options.toolCallId, name, input))
      return asks || (typeof needsApproval === 'function' ? needsApproval(input, options) : needsApproval === true)
    },
    // Stored history comes this way too, with no call. It is admitted afresh, so it taints a new session.
    async toModelOutput({ toolCallId, input, output }) {
      const call = callOf(toolCallId, name, input)
      return views.get(keyOf(call, output)) ?? (await read(call, toolCallId, output))[0]
    },
  } as Tool
}

const guardAll = <Tools extends ToolSet>(gate: ToolGate, tools: Tools): Tools =>
  Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, guardTool(gate, name, tool as Tool)])) as Tools

/** The same tools, with each call decided and each result and error admitted. Their own approval rules still hold. */
export const guardTools = <Tools extends ToolSet>(session: Session, tools: Tools): Tools =>
  guardAll(new ToolGate(session), tools)

type Rule = (...args: unknown[]) => ToolApprovalStatus | PromiseLike<ToolApprovalStatus>

/** A `toolApproval` takes the place of each tool's `needsApproval`, so the guard's question is added to it. */
function withQuestions(gate: ToolGate, rules: unknown): unknown {
  async function stricter(status: ToolApprovalStatus, call: SdkCall): Promise<ToolApprovalStatus> {
    const isDenied = (typeof status === 'object' ? status.type : status) === 'denied'
    return !isDenied && (await gate.asks(call)) ? 'user-approval' : status
  }
  if (typeof rules === 'function') {
    return async (options: { toolCall: { toolCallId: string; toolName: string; input: unknown } }) =>
      stricter(
        await rules(options),
        callOf(options.toolCall.toolCallId, options.toolCall.toolName, options.toolCall.input),
      )
  }
  const byTool = rules as Record<string, Rule | ToolApprovalStatus>
  const compose = (name: string) => async (input: unknown, options: { toolCallId: string }) => {
    const rule = own(byTool, name)
    return stricter(
      typeof rule === 'function' ? await rule(input, options) : rule,
      callOf(options.toolCallId, name, input),
    )
  }
  return Object.fromEntries(Object.keys(byTool).flatMap((name) => (byTool[name] ? [[name, compose(name)]] : [])))
}

interface Guardable {
  tools: ToolSet
  instructions?: Instructions
  /** The older name, which the SDK ignores beside `instructions`. */
  system?: Instructions
  toolApproval?: unknown
}

const instructionsOf = ({ system, instructions = system }: Guardable): Instructions =>
  typeof instructions === 'object'
    ? [instructions, { role: 'system' as const, content: systemPrompt }].flat()
    : withSystemPrompt(instructions)

/**
 * Settings for `generateText`, `streamText` or an agent, with the tools guarded and `systemPrompt` added.
 *
 * @example
 * await session.hear(prompt)
 * await generateText({ model, prompt, ...guarded(session, { tools, instructions }) })
 */
export function guarded<Settings extends Guardable>(
  session: Session,
  settings: Settings,
): Omit<Settings, 'instructions'> & { instructions: Instructions } {
  const gate = new ToolGate(session)
  return {
    ...settings,
    tools: guardAll(gate, settings.tools),
    instructions: instructionsOf(settings),
    ...(settings.toolApproval ? { toolApproval: withQuestions(gate, settings.toolApproval) } : {}),
  }
}
