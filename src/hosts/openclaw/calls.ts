import { randomUUID } from 'node:crypto'
import type { Answer } from '../../guard/api.ts'
import { own } from '../../json.ts'
import { excerpt, printable } from '../../printable.ts'
import type { Question, Send } from '../assistant/protocol.ts'
import { unlinked } from '../assistant/unlinked.ts'
import type { Context, ToolUse } from './events.ts'
import { memory } from './memory.ts'
import { runOf } from './prompts.ts'
import { noteAuthor } from './replies.ts'
import { addressed, callOf, callsToolsUnseen, isConfinable, speaks } from './tools.ts'

/** OpenClaw cuts a question at 512 characters. The arguments may take this many, and the reasons get the rest. */
const [QUESTION_CHARS, ARGUMENT_CHARS, PROSE_CHARS] = [512, 360, 100]

const ANSWERS: Record<string, Answer> = { 'allow-once': 'once', 'allow-always': 'task', deny: 'no' }

const PROSE = /^(?:body|caption|content|edits|html|input|message|newText|oldText|prompt|text|title)$/

/** The arguments for a person. Only prose is ever cut, so every recipient, path and command is there to see. */
const shown = (params: object): string =>
  unlinked(
    printable(
      JSON.stringify(params, (name, value) =>
        typeof value === 'string' && PROSE.test(name) ? excerpt(value, PROSE_CHARS) : value,
      ),
    ),
  )

/** A call through `tool_call` has an id made from that one's, and only the outer id comes with its result. */
export function callKey({ runId }: Context, id: string): string {
  const outer = /^tool_search_code:(.*):[^:]+:\d+$/.exec(id)?.[1] ?? id
  return `${runId} ${outer.replace(/[^\w.:-]+/g, '_').slice(0, 120)}`
}

const ownKey = ({ runId }: Context, id = ''): string => `${runId} ${id}`

function approvalOf({ toolName, params }: ToolUse, { message, coversTask }: Question): object {
  const args = shown(params)
  return {
    title: excerpt(`Glovebox: allow ${toolName}?${coversTask ? ' ("Always" lasts for this task.)' : ''}`),
    description: `${excerpt(unlinked(message), QUESTION_CHARS - args.length - 1)}\n${args}`,
    allowedDecisions: ['allow-once', ...(coversTask ? ['allow-always'] : []), 'deny'],
  }
}

export async function afterAnswer(
  send: Send,
  event: { toolCallId?: string | undefined; decision: string },
  context: Context,
): Promise<void> {
  const waiting = memory.decided.get(ownKey(context, event.toolCallId))
  if (!waiting) return
  waiting.isOpen = false
  const { run, attempt, ruling } = waiting
  const answer = own(ANSWERS, event.decision)
  if (answer === undefined || answer === 'no') {
    ruling.refusal = `Glovebox did not run this call. ${ruling.question?.message} The user has not allowed it.`
  }
  // Nobody saw the question, or nobody answered in time, so it goes to the inbox.
  if (answer === undefined) await send('call', run, { ...attempt, hostAsks: false })
  else await send('answer', run, { id: ruling.call.id, answer })
}

export async function beforeCall(send: Send, use: ToolUse, context: Context): Promise<object | undefined> {
  const key = callKey(context, use.toolCallId ?? '')
  memory.calls.delete(key)
  memory.decided.delete(ownKey(context, use.toolCallId))
  // It comes again as the tool that it names.
  if (use.toolName === 'tool_call') return undefined
  const known = await runOf(send, context)
  const { run } = known
  const given = { ...callOf(use, randomUUID()), cwd: known.surroundings?.cwd }
  const hostAsks = shown(use.params).length <= ARGUMENT_CHARS
  const attempt = {
    ...addressed(given, known),
    hostAsks,
    confinable: isConfinable(given, known),
    speaks: speaks(given),
  }

  const ruling = await send('call', run, attempt)
  const { call, changes, refusal, question } = ruling
  const waiting = { run, attempt, ruling, isOpen: question !== undefined }
  memory.calls.set(key, waiting)
  memory.decided.set(ownKey(context, use.toolCallId), waiting)
  if (refusal) return { block: true, blockReason: refusal }
  if (callsToolsUnseen(call)) await send('arrival', run, { source: 'a script that calls tools', text: '' })
  if (call.tool === 'message') noteAuthor(String(call.args.message ?? call.args.caption ?? ''), { run, checked: true })
  return { params: { ...use.params, ...changes }, ...(question && { requireApproval: approvalOf(use, question) }) }
}

/** The last word on a call. OpenClaw carries on without a policy that it rejects, and drops its question if another policy has one. */
export async function checkDecided(
  send: Send,
  { toolName, toolCallId }: Omit<ToolUse, 'params'>,
  context: Context,
): Promise<object | undefined> {
  if (toolName === 'tool_call') return undefined
  const waiting = memory.decided.get(ownKey(context, toolCallId))
  if (waiting?.isOpen) await afterAnswer(send, { toolCallId, decision: 'never shown' }, context)
  const refusal = waiting
    ? waiting.ruling.refusal
    : 'Glovebox did not run this call, since it was not asked to decide it.'
  return refusal ? { block: true, blockReason: refusal } : undefined
}
