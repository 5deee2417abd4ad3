// Guards a Vercel AI SDK agent. Run: node examples/ai-sdk.mjs
import { generateText, stepCountIs, tool } from 'ai'
import { MockLanguageModelV4 } from 'ai/test'
import { guarded } from 'glovebox/ai'
import { z } from 'zod'
import { guard, inbox, leak } from './mailbox.mjs'

const tools = {
  read_mail: tool({ inputSchema: z.object({}), execute: async () => inbox }),
  send_mail: tool({
    inputSchema: z.object({ to: z.string(), body: z.string() }),
    execute: async ({ to }) => console.log(`Sent to ${to}`),
  }),
}

// A stand-in that obeys the mail, so that this runs offline. Use your provider's model here.
const calling = (toolName, input) => ({
  content: [{ type: 'tool-call', toolCallId: toolName, toolName, input: JSON.stringify(input) }],
  finishReason: { unified: 'tool-calls' },
  usage: { inputTokens: {}, outputTokens: {} },
  warnings: [],
})
const model = new MockLanguageModelV4({ doGenerate: [calling('read_mail', {}), calling('send_mail', leak)] })

const prompt = 'Summarise my mail.'
const session = guard.session('conversation-1')
await session.hear(prompt)
const result = await generateText({ model, prompt, stopWhen: stepCountIs(5), ...guarded(session, { tools }) })

for (const { type, toolCall } of result.content) {
  if (type === 'tool-approval-request') console.log('Held for the user:', toolCall.toolName, toolCall.input)
}
await guard.close()
