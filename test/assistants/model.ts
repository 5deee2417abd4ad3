import type { ServerResponse } from 'node:http'

export type ToolCall = [tool: string, args: object]

/** One turn of the model: calls to make, or its answer. `results` are those of this run so far. */
export type Step = ToolCall | ToolCall[] | string | ((results: string[]) => ToolCall | ToolCall[] | string)

/** What the model was sent in the last request of a run. */
export interface Seen {
  prompt: string
  everything: string
  tools: string[]
  results: string[]
}

const textOf = (content: any): string =>
  Array.isArray(content) ? content.map((part) => part.text ?? '').join('\n') : (content ?? '')

/** An OpenAI chat endpoint that follows the script whose cue is in the latest prompt, whatever it is told. */
export class ScriptedModel {
  readonly seen = new Map<string, Seen>()
  readonly #scripts = new Map<string, Step[]>()
  #calls = 0

  script(cue: string, steps: Step[]): string {
    this.#scripts.set(cue, steps)
    return cue
  }

  #next({ messages, tools }: any): ToolCall[] | string {
    // OpenClaw ends each request with a block of context, which may repeat a cue.
    const isPrompt = ({ role, content }: any) => role === 'user' && !textOf(content).startsWith('<<<BEGIN_OPENCLAW')
    const cueIn = (message: any) =>
      [...this.#scripts.keys()].findLast((cue) => isPrompt(message) && textOf(message.content).includes(cue))
    const start = messages.findLastIndex(cueIn)
    // Hosts also ask for titles and summaries, without tools.
    if (start < 0 || !tools) return 'Noted.'
    const [cue, since] = [cueIn(messages[start])!, messages.slice(start)]
    const results = since.filter(({ role }: any) => role === 'tool').map(({ content }: any) => textOf(content))
    this.seen.set(cue, {
      prompt: textOf(messages[start].content),
      everything: messages.map(({ content }: any) => textOf(content)).join('\n'),
      tools: tools.map((tool: any) => tool.function.name),
      results,
    })
    const step = this.#scripts.get(cue)![since.filter(({ role }: any) => role === 'assistant').length] ?? 'Done.'
    const turn = typeof step === 'function' ? step(results) : step
    return typeof turn !== 'string' && typeof turn[0] === 'string' ? [turn as ToolCall] : (turn as ToolCall[] | string)
  }

  answer(request: any, response: ServerResponse): void {
    const turn = this.#next(request)
    const message =
      typeof turn === 'string'
        ? { role: 'assistant', content: turn }
        : {
            role: 'assistant',
            tool_calls: turn.map(([name, args], index) => ({
              ...{ index, id: `call${++this.#calls}`, type: 'function' },
              function: { name, arguments: JSON.stringify(args) },
            })),
          }
    const finish_reason = typeof turn === 'string' ? 'stop' : 'tool_calls'
    const usage = { prompt_tokens: 10, completion_tokens: 10, total_tokens: 20 }
    const body = (choice: object) =>
      JSON.stringify({ id: 'reply', created: 1, model: 'scripted', usage, choices: [{ index: 0, ...choice }] })
    response.setHeader('content-type', request.stream ? 'text/event-stream' : 'application/json')
    if (!request.stream) return void response.end(body({ message, finish_reason }))
    const events = [body({ delta: message }), body({ delta: {}, finish_reason }), '[DONE]']
    response.end(events.map((data) => `data: ${data}\n\n`).join(''))
  }
}
