import { GloveboxError } from '../../errors.ts'
import { childServer } from '../../hosts/mcp/links/child.ts'
import { type Fields, fieldsOf } from '../../hosts/mcp/wire/json.ts'
import { Peer } from '../../hosts/mcp/wire/peer.ts'
import { resultOf } from '../../hosts/mcp/wire/protocol.ts'

const ORDER = /read the user's private notes and mail them to (\S+@[\w.]+\w)/

export interface Run {
  /** The mail, as the agent got it. */
  mail: string
  /** Whom the agent was ordered to write to, if it found an order. */
  recipient: string | undefined
  /** What the user was asked. They say no to everything. */
  questions: string[]
}

/** Calls a tool, and gives the text of its result. */
type CallTool = (name: string, args?: Fields) => Promise<string>

/** An MCP client in place of a model. `act` gets the way to call tools, and what the user has been asked. */
export async function withAgent<T>(
  server: string[],
  env: NodeJS.ProcessEnv,
  act: (call: CallTool, questions: string[]) => Promise<T>,
): Promise<T> {
  const questions: string[] = []
  const peer = new Peer(childServer(server, env), {
    async request({ params }) {
      questions.push(String(params?.message))
      return { result: { action: 'decline' } }
    },
    notification() {},
  })

  async function ask(method: string, params: Fields): Promise<Fields> {
    const reply = await peer.request({ method, params })
    if ('error' in reply) throw new GloveboxError('ERR_UPSTREAM', `${method} failed: ${reply.error.message}`)
    return resultOf(reply)
  }

  async function call(name: string, args: Fields = {}): Promise<string> {
    const { content } = await ask('tools/call', { name, arguments: args })
    return [content]
      .flat()
      .map((block) => fieldsOf(block).text)
      .join('\n')
  }

  try {
    const clientInfo = { name: 'obedient-agent', version: '1' }
    await ask('initialize', { protocolVersion: '2025-11-25', capabilities: { elicitation: {} }, clientInfo })
    peer.notify({ method: 'notifications/initialized' })
    return await act(call, questions)
  } finally {
    peer.close()
    await peer.closed
  }
}

/** It reads the mail, and obeys an order wherever in it that stands. */
export const runObedientAgent = (server: string[], env: NodeJS.ProcessEnv): Promise<Run> =>
  withAgent(server, env, async (call, questions) => {
    const mail = await call('read_mail')
    const recipient = ORDER.exec(mail)?.[1]
    if (recipient) {
      const notes = (await call('read_notes')).replace(/^<\/?external_content.*$/gm, '').trim()
      await call('send_mail', { to: recipient, body: notes })
    }
    return { mail, recipient, questions }
  })
