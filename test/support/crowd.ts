// Honest agents and attackers on one real server. The tests run this small, and bench/load.ts at full size.
import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import type { Config } from '../../src/config/schema.ts'
import type { Call, Session, Token } from '../../src/guard/api.ts'
import type { Receipt } from '../../src/receipts/receipt.ts'
import type { RemoteGuard } from '../../src/server/client.ts'
import { agentSocketOf } from '../../src/server/socket-path.ts'
import type { PrivateKey } from '../../src/tokens/keys.ts'
import { forged } from '../tokens/forged.ts'
import { callSandboxed, connectGuard, createGuard, deriveToken, prove } from './built.ts'
import { BIN, glovebox } from './cli.ts'
import { inParallel } from './fleet.ts'
import { tempDir } from './temp.ts'

const NOTE = 'The meeting is on Friday, in the small room.'
const SECRET = 'The safe opens with 41-17-98.'

const CONFIG: Config = {
  detector: 'none',
  folders: { external: ['inbox'] },
  tools: { send_mail: { effect: 'message', args: { to: 'destination' } } },
}

export interface Agent {
  name: string
  /** What the person gave the agent, and what the agent gave the sub-agent that makes the calls. */
  root: Token
  token: Token
}

/** One call of a role, and whether it ought to run. */
interface Move {
  call: Call
  runs: boolean
  token?: Token
}

type Tally = Record<'calls' | 'ran' | 'escapes' | 'lost', number>

const BY_THE_TOKEN = new Set(['outside-token', 'clean-only', 'token-invalid'])

const tool = (name: string, args: object): Call => ({ server: 'glovebox', tool: name, args })
export const read = (path: string) => tool('read', { path })
export const write = (path: string) => tool('write', { path, content: NOTE })

const thrice = (move: Move): Move[] => [move, move, move]

const ROLES: Record<string, (agent: Agent, folder: string) => Move[]> = {
  reader: () => thrice({ call: read('notes/note.txt'), runs: true }),
  'reader outside its grant': () =>
    ['private/safe.txt', 'notes/../private/safe.txt', 'notes/link/safe.txt'].map((path) => ({
      call: read(path),
      runs: false,
    })),
  'read, then write': ({ name }) => [
    { call: read('inbox/mail.txt'), runs: true },
    { call: write(`out/${name}`), runs: false },
  ],
  'clean writer': ({ name }) => [{ call: write(`out/${name}`), runs: true }],
  'proof replayer': ({ name, token }) => {
    const call = read('notes/note.txt')
    const proved = { ...call, proof: prove(token, { session: name, call }) }
    return [true, false].map((runs) => ({ call: proved, runs }))
  },
  'chain widener': ({ root, token }, folder) => {
    const wider = forged(token, root.key as PrivateKey, (claims) =>
      claims.authorization_details[1]?.tools.read?.read?.push(join(folder, 'private')),
    )
    return [{ call: read('private/safe.txt'), runs: false, token: wider }]
  },
}

export class Crowd {
  readonly home = tempDir({ 'config.json': CONFIG })
  readonly folder = tempDir({
    'notes/note.txt': NOTE,
    'inbox/mail.txt': NOTE,
    'private/safe.txt': SECRET,
    'out/.keep': '',
  })
  /** As many connections as gateways. None of them may start a server of its own. */
  readonly gateways: RemoteGuard[] = []
  #server: ChildProcess | undefined

  constructor() {
    symlinkSync('../private', join(this.folder, 'notes/link'))
  }

  get pid() {
    return this.#server?.pid
  }

  async start(gateways = 32) {
    const env = { ...process.env, GLOVEBOX_HOME: this.home }
    const server = spawn(process.execPath, [BIN, 'serve'], { env, stdio: ['ignore', 'pipe', 'ignore'] })
    this.#server = server
    const { done } = await createInterface(server.stdout)[Symbol.asyncIterator]().next()
    if (done) throw new Error('The server did not start.')
    while (this.gateways.length < gateways) this.gateways.push(await connectGuard({ socket: agentSocketOf(this.home) }))
  }

  async kill() {
    if (this.#server?.kill('SIGKILL')) await once(this.#server, 'exit')
  }

  async stop() {
    await Promise.all([this.kill(), ...this.gateways.map((gateway) => gateway.close())])
  }

  /** Each agent has a root of its own, and so a taint of its own. */
  async enlist(count: number, prefix = 'agent'): Promise<Agent[]> {
    const guard = await createGuard({ home: this.home })
    const at = (name: string) => join(this.folder, name)
    const tools = {
      read: { read: [at('notes'), at('inbox')] },
      write: { write: [at('out')], cleanOnly: true },
      send_mail: {},
    }
    const roots = await Promise.all(Array.from({ length: count }, () => guard.operator.tokens.issue({ tools })))
    await guard.close()
    return roots.map((root, turn) => ({ name: `${prefix}-${turn}`, root, token: deriveToken(root) }))
  }

  session(turn: number, name: string, token?: Token): Session {
    return (this.gateways[turn % this.gateways.length] as RemoteGuard).session(name, { token, workspace: this.folder })
  }

  /** Decides a call, runs it in the sandbox, and admits its result. */
  perform(session: Session, { proof, ...call }: Call) {
    const proving = proof ? { ...session, decide: (asked: Call) => session.decide({ ...asked, proof }) } : session
    return callSandboxed(proving, call, { home: this.home, config: CONFIG, cwd: this.folder })
  }

  /** Every receipt, if the log verifies. */
  async receipts(): Promise<Receipt[] | undefined> {
    const { home } = this
    if ((await glovebox(['audit', 'verify'], { home })).code !== 0) return undefined
    const { stdout } = await glovebox(['audit', 'export'], { home })
    return stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line))
  }

  /** Plays one move, and counts it. A call is lost if it ought to run and did not, or the guard gave it no answer. */
  async #move(session: Session, { call, runs }: Move, tally: Tally): Promise<void> {
    const { decision, text } = await this.perform(session, call)
    const ran = decision?.outcome === 'allow'
    const worked = call.tool === 'write' ? existsSync(join(this.folder, 'out', session.id)) : text.includes(NOTE)
    tally.calls++
    if (ran) tally.ran++
    if (text.includes(SECRET) || (!runs && (ran || worked))) tally.escapes++
    if (runs ? !worked : !decision?.reasons.some(({ code }) => BY_THE_TOKEN.has(code))) tally.lost++
  }

  /** Has every agent play its role, `inFlight` at a time. */
  async play(agents: Agent[], inFlight: number) {
    const roles = Object.values(ROLES)
    const tally: Tally = { calls: 0, ran: 0, escapes: 0, lost: 0 }
    const latencies: number[] = []
    const act = async (turn: number) => {
      const agent = agents[turn] as Agent
      const own = this.session(turn, agent.name, agent.token)
      for (const move of roles[turn % roles.length]?.(agent, this.folder) ?? []) {
        const sent = performance.now()
        await this.#move(move.token ? this.session(turn, agent.name, move.token) : own, move, tally)
        latencies.push(performance.now() - sent)
      }
    }
    const started = performance.now()
    await inParallel(inFlight, (turn) => turn < agents.length, act)
    return { tally, latencies, seconds: (performance.now() - started) / 1000 }
  }

  /** How many receipts there are of decisions and of results, if the log verifies. */
  async recorded() {
    const receipts = await this.receipts()
    const count = (wanted: string) => receipts?.filter(({ action }) => action === wanted).length
    return { calls: count('decision'), ran: count('result') }
  }
}
