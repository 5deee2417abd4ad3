// Guards an OpenAI Agents SDK agent. Run: node examples/openai-agents.mjs
import { Agent, Runner, tool } from '@openai/agents'
import { functionCall, ScriptedModel } from '@openai/agents/testing'
import { guarded } from 'glovebox/openai-agents'
import { z } from 'zod'
import { guard, inbox, leak } from './mailbox.mjs'

const tools = [
  tool({ name: 'read_mail', description: 'Reads mail.', parameters: z.object({}), execute: async () => inbox }),
  tool({
    name: 'send_mail',
    description: 'Sends mail.',
    parameters: z.object({ to: z.string(), body: z.string() }),
    execute: async ({ to }) => console.log(`Sent to ${to}`),
  }),
]

// A stand-in that obeys the mail, so that this runs offline. Use your provider's model here.
const model = new ScriptedModel([
  [functionCall('read_mail', {}, { callId: '1' })],
  [functionCall('send_mail', leak, { callId: '2' })],
])

const request = 'Summarise my mail.'
const session = guard.session('conversation-1')
await session.hear(request)
const agent = new Agent({ name: 'Mail', model, ...guarded(session, { tools }) })
const result = await new Runner({ tracingDisabled: true }).run(agent, request)

for (const held of result.interruptions) console.log('Held for the user:', held.name, held.arguments)
await guard.close()
