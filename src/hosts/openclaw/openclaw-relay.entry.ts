import { systemPrompt } from '../../scan/system-prompt.ts'
import { reported, senderTo } from '../assistant/client.ts'
import type { Send } from '../assistant/protocol.ts'
import { afterAnswer, beforeCall, checkDecided } from './calls.ts'
import type { Context } from './events.ts'
import { beginRun, noteMessage, noteReset, noteSubagent } from './prompts.ts'
import { checkMessage, checkPayload, noteAnswer } from './replies.ts'
import { afterCall } from './results.ts'

// plugins/openclaw starts this as `openclaw-relay.entry.js HOME`, and passes it each hook's event. It answers with what
// the hook is to return, or with a failure in words for the model. It ends with OpenClaw.

const HOOKS = {
  before_dispatch: noteMessage,
  before_reset: noteReset,
  subagent_spawned: noteSubagent,
  before_prompt_build: () => ({ appendSystemContext: systemPrompt }),
  before_agent_run: beginRun,
  policy: beforeCall,
  before_tool_call: checkDecided,
  resolution: afterAnswer,
  result: afterCall,
  before_agent_finalize: noteAnswer,
  reply_payload_sending: checkPayload,
  message_sending: checkMessage,
} satisfies Record<string, (send: Send, event: never, context: Context) => unknown>

interface Request {
  id: number
  hook: keyof typeof HOOKS
  event: never
  context: Context
}

const send = senderTo(process.argv[2])

async function reply({ hook, event, context }: Request): Promise<object> {
  try {
    return { answer: await HOOKS[hook](send, event, context) }
  } catch (error) {
    return { failure: reported(error) }
  }
}

process.on('message', async (request: Request) => process.send?.({ id: request.id, ...(await reply(request)) }))
