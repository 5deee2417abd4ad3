import { json } from 'node:stream/consumers'
import { systemPrompt } from '../../scan/system-prompt.ts'
import { reported, senderTo } from '../assistant/client.ts'
import type { Attempt, Events, Run, ToolCall } from '../assistant/protocol.ts'
import { promptOf, type Turn } from './prompts.ts'
import { promptFor } from './question.ts'
import { deliveredResult, readResult, speaks, translated } from './tools.ts'

// The Python shim runs this for each event: `hermes-relay.entry.js HOME EVENT`, with the event's fields on stdin.
// It prints `{ answer }`, or `{ failure }` in words for the model.

const [home, name] = process.argv.slice(2)
const send = senderTo(home)

const EVENTS = {
  async prompt(turn: Turn) {
    const { session, parent, workspace } = turn
    const run: Run = { host: 'hermes', session, parent: parent ?? undefined, workspace: workspace ?? undefined }
    const { unattended, context, blocked } = await send(
      'prompt',
      { ...run, unattended: turn.unattended },
      promptOf(turn),
    )
    return { run: { ...run, unattended }, context: `${systemPrompt}\n${context}`.trim(), blocked }
  },

  async call({ run, call, hostAsks, confinable, chat }: Attempt & { run: Run; chat?: string }) {
    const prompt = hostAsks ? promptFor(call, chat) : undefined
    const attempt = { call: translated(call), hostAsks: prompt !== undefined, confinable, speaks: speaks(call) }
    const ruling = await send('call', run, attempt)
    return { ...ruling, prompt: ruling.question && prompt?.(ruling.question.message) }
  },

  answer: ({ run, ...fields }: Events['answer'][0] & { run: Run }) => send('answer', run, fields),

  result: async ({ run, call, result }: { run: Run; call: ToolCall; result: unknown }) =>
    deliveredResult(result, await send('result', run, { call, ...readResult(call, result) })),

  reply: async ({ run, text }: { run: Run | null; text: string }) =>
    (await send('reply', run ?? { host: 'hermes', session: 'hermes' }, { texts: [text], unattributed: !run }))[0],
}

async function reply(): Promise<object> {
  try {
    return { answer: await EVENTS[name as keyof typeof EVENTS]((await json(process.stdin)) as never) }
  } catch (error) {
    return { failure: reported(error) }
  }
}

process.stdout.write(JSON.stringify(await reply()))
