// The ways into a session and into an MCP server, each with its floor.
import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { Agent, request } from 'node:http'
import { createRequire } from 'node:module'
import { connect } from 'node:net'
import { createInterface } from 'node:readline'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import type { Session, SessionOptions } from '../../src/guard/api.ts'
import { syncedWrite } from '../floors.ts'
import { BIN, listening, load, script } from './stage.ts'

const KEY = randomBytes(32).toString('hex')
const agent = new Agent({ keepAlive: true })

export async function postBytes(url: string, body: string | Buffer): Promise<Buffer> {
  const sent = request(url, { method: 'POST', agent, headers: { authorization: `Bearer ${KEY}` } })
  const [response] = await once(sent.end(body), 'response')
  const reply = Buffer.concat(await response.toArray())
  if (response.statusCode !== 200) assert.fail(reply.toString())
  return reply
}

const post = async <Reply>(url: string, body: unknown): Promise<Reply> =>
  JSON.parse((await postBytes(url, JSON.stringify(body))).toString())

export const serve = () => listening([BIN, 'serve', '--listen', '0'], { GLOVEBOX_API_KEYS: KEY })

export type Steps = Pick<Session, 'hear' | 'decide' | 'admit' | 'checkReply'>

export async function httpSession(
  url: string,
  session: string,
  { token, ...rest }: SessionOptions = {},
): Promise<Steps> {
  const { prove } = await load('glovebox/tokens')
  const options = { ...rest, token: token && { chain: token.chain } }
  const ask = <Reply>(method: string, params: object) =>
    post<Reply>(`${url}/v1/${method}`, { session, options, ...params })
  return {
    hear: (text) => ask('hear', { text }),
    decide: (call) => ask('decide', { call: { ...call, proof: token && prove(token, { session, call }) } }),
    admit: (call) => ask('admit', { call }),
    checkReply: (answer) => ask('checkReply', { answer }),
  }
}

export interface Way {
  name: string
  session(id: string, options: SessionOptions): Steps | Promise<Steps>
  floor(syncs: boolean): Record<string, (value: unknown) => unknown>
}

const floor =
  (name: string, echo: (message: { value: unknown; syncs: boolean }) => unknown): Way['floor'] =>
  (syncs) => ({ [syncs ? `${name}, synced` : name]: (value) => echo({ value, syncs }) })

/** The embedded guard, and a server's through its socket and over HTTP. */
export async function openWays() {
  const [server, bare] = [await serve(), await listening([script('bare-server')])]
  const embedded = await (await load('glovebox')).createGuard()
  const remote = await (await load('glovebox/client')).connectGuard()
  const socket = connect('bare.sock')
  const lines = createInterface(socket)
  const overSocket = async (value: unknown) => {
    socket.write(`${JSON.stringify(value)}\n`)
    return JSON.parse((await once(lines, 'line'))[0])
  }
  const ways: Way[] = [
    {
      name: 'library',
      session: (id, options) => embedded.session(id, options),
      floor: floor('a JSON copy', ({ value, syncs }) => [JSON.parse(JSON.stringify(value)), syncs && syncedWrite()]),
    },
    {
      name: 'socket',
      session: (id, options) => remote.session(id, options),
      floor: floor('a bare socket echo', overSocket),
    },
    {
      name: 'HTTP',
      session: (id, options) => httpSession(server.url, id, options),
      floor: floor('a bare HTTP echo', (message) => post(bare.url, message)),
    },
  ]
  async function close() {
    socket.destroy()
    await Promise.all([embedded.close(), remote.close()])
    await Promise.all([server.stop(), bare.stop()])
  }
  return { ways, operator: embedded.operator, close }
}

export const FILESYSTEM_SERVER = createRequire(import.meta.url).resolve(
  '@modelcontextprotocol/server-filesystem/dist/index.js',
)

/** The official client, on a Node program that serves MCP. */
export async function mcpClient(args: string[]) {
  const client = new Client({ name: 'bench', version: '1' })
  const env = process.env as Record<string, string>
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: 'ignore' }))
  await client.listTools()
  return {
    /** Fails unless the result's text holds `expected`. */
    async call(name: string, args: Record<string, unknown>, expected = ''): Promise<void> {
      const { isError, content } = await client.callTool({ name, arguments: args })
      const text = (content as { text: string }[]).at(-1)?.text
      if (isError || !text?.includes(expected)) assert.fail(`${name}: ${text?.slice(0, 300)}`)
    },
    close: () => client.close(),
  }
}
