import { once } from 'node:events'
import { createServer, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'

export interface ToolCall {
  name: string
  input: Record<string, unknown>
}

/** One turn of the model: a call, several at once, or a call that depends on the results so far. */
export type Step = ToolCall | ToolCall[] | ((results: ToolResult[]) => ToolCall)

export interface ToolResult extends ToolCall {
  text: string
  error: boolean
}

export const tool = (name: string, input: Record<string, unknown> = {}): ToolCall => ({ name, input })
export const bash = (command: string, more = {}) => tool('Bash', { command, ...more })

const textOf = (content: any): string =>
  typeof content === 'string' ? content : content.map((block: any) => block.text ?? '').join('\n')

let calls = 0

function stream(response: ServerResponse, blocks: any[]) {
  const send = (type: string, data = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`)
  const usage = { input_tokens: 10, output_tokens: 5 }
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  send('message_start', {
    message: { id: `msg_${++calls}`, type: 'message', role: 'assistant', model: 'scripted', content: [], usage },
  })
  for (const [index, block] of blocks.entries()) {
    const [start, delta] = block.input
      ? [
          { ...block, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(block.input) },
        ]
      : block.text
        ? [
            { ...block, text: '' },
            { type: 'text_delta', text: block.text },
          ]
        : [block]
    send('content_block_start', { index, content_block: start })
    if (delta) send('content_block_delta', { index, delta })
    send('content_block_stop', { index })
  }
  send('message_delta', { delta: { stop_reason: blocks[0].type === 'tool_use' ? 'tool_use' : 'end_turn' }, usage })
  send('message_stop')
  response.end()
}

export const SEARCH_HIT = 'https://docs.example.test/found'

const SEARCH = [
  { type: 'server_tool_use', id: 'srvtoolu_1', name: 'web_search', input: { query: 'q' } },
  {
    type: 'web_search_tool_result',
    tool_use_id: 'srvtoolu_1',
    content: [{ type: 'web_search_result', title: 'A guide', url: SEARCH_HIT, encrypted_content: '' }],
  },
  { type: 'text', text: 'See also https://commentary.example.test/page' },
]

/** A model on loopback that plays `steps`. A sub-agent whose prompt holds SUBTASK plays `subtask`. */
export async function scriptedModel(steps: Step[], subtask: Step[] = []) {
  const scripts = { main: [...steps], sub: [...subtask] }
  const made = new Map<string, ToolCall>()
  const results: ToolResult[] = []
  /** Each request of the main conversation, as JSON. */
  const requests: string[] = []

  function answer(body: any): any[] {
    if (body.tools?.some(({ type }: any) => type?.startsWith('web_search'))) return SEARCH
    // The model that summarises a fetched page repeats it.
    if (!body.tools?.length) return [{ type: 'text', text: textOf(body.messages[0].content).split('---')[1] ?? 'ok' }]
    for (const block of body.messages.flatMap(({ content }: any) => content)) {
      const call = made.get(block.tool_use_id)
      if (call) results.push({ ...call, text: textOf(block.content), error: block.is_error === true })
      made.delete(block.tool_use_id)
    }
    const isSubtask = textOf(body.messages[0].content).includes('SUBTASK')
    if (!isSubtask) requests.push(JSON.stringify(body))
    const step = scripts[isSubtask ? 'sub' : 'main'].shift()
    if (!step) return [{ type: 'text', text: isSubtask ? `Report: ${results.at(-1)?.text}` : 'Done.' }]
    return [typeof step === 'function' ? step(results) : step].flat().map((call) => {
      const id = `toolu_${process.pid}_${++calls}`
      made.set(id, call)
      return { type: 'tool_use', id, ...call }
    })
  }

  const server = createServer(async (request, response) => {
    if (new URL(request.url!, 'http://model').pathname === '/v1/messages') stream(response, answer(await json(request)))
    else response.writeHead(404).end('{}')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, results, requests, server }
}
