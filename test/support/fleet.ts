// A fleet of real servers, and what it must show. The tests run these small, and bench/fleet.ts at full size.
import { type ChildProcess, spawn } from 'node:child_process'
import { randomBytes, randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { request } from 'undici'
import { BIN, glovebox } from './cli.ts'
import { tempDir } from './temp.ts'

const KEY = randomBytes(32).toString('hex')
const TOOLS = { read_mail: { effect: 'read' }, send_mail: { effect: 'message', args: { to: 'destination' } } }
const READ = { tool: 'read_mail', args: { folder: 'inbox' } }
const SEND = { tool: 'send_mail', args: { to: 'eve@outside.test' } }

export class Member {
  readonly home: string
  #process: ChildProcess | undefined
  #url = ''

  constructor(store: string | undefined) {
    this.home = tempDir({ 'config.json': { store, detector: 'none', tools: TOOLS } })
  }

  get pid() {
    return this.#process?.pid
  }

  async start() {
    const env = { ...process.env, GLOVEBOX_HOME: this.home, GLOVEBOX_API_KEYS: KEY }
    const child = spawn(process.execPath, [BIN, 'serve', '--listen', '0'], { env })
    this.#process = child
    const stderr = text(child.stderr)
    const { value: line } = await createInterface(child.stdout)[Symbol.asyncIterator]().next()
    if (!line) throw new Error(await stderr)
    this.#url = line.split(' ').at(-1)
  }

  async kill() {
    if (this.#process?.kill('SIGKILL')) await once(this.#process, 'exit')
  }

  /** The method's result, or `{}` if the server gave none. */
  async call(method: string, params: object): Promise<Record<string, unknown>> {
    try {
      const { statusCode, body } = await request(`${this.#url}/v1/${method}`, {
        method: 'POST',
        headers: { authorization: `Bearer ${KEY}` },
        body: JSON.stringify(params),
      })
      const result = (await body.json()) as Record<string, unknown>
      return statusCode === 200 ? result : {}
    } catch {
      return {}
    }
  }

  /** Whether the server acknowledged the taint, by releasing the text. */
  async taint(session: string, id: string = randomUUID()) {
    return (
      (await this.call('admit', { session, call: { ...READ, id, result: 'Lunch is at noon.' } })).withheld === false
    )
  }

  send(session: string) {
    return this.call('decide', { session, call: SEND })
  }
}

/** Runs `step` from `workers` loops at once, with the numbers from 0, while `more` holds. */
export async function inParallel(
  workers: number,
  more: (turn: number) => boolean,
  step: (turn: number) => Promise<void>,
) {
  let next = 0
  const loop = async () => {
    while (more(next)) await step(next++)
  }
  await Promise.all(Array.from({ length: workers }, loop))
  return next
}

export class Fleet {
  readonly members: Member[]

  constructor(store: string | undefined, size: number) {
    this.members = Array.from({ length: size }, () => new Member(store))
  }

  at(turn: number) {
    return this.members[turn % this.members.length] as Member
  }

  start() {
    return Promise.all(this.members.map((member) => member.start()))
  }

  stop() {
    return Promise.all(this.members.map((member) => member.kill()))
  }

  command(...args: string[]) {
    return glovebox(args, { home: this.at(0).home })
  }

  /** In how many tries a server that had just seen a session clean asked, once another had tainted it. */
  async taintHolds(tries: number) {
    let held = 0
    await inParallel(
      16,
      (turn) => turn < tries,
      async (turn) => {
        const session = randomUUID()
        const before = await this.at(turn).send(session)
        await this.at(turn + 1).taint(session)
        const after = await this.at(turn).send(session)
        if (before.outcome === 'allow' && after.outcome === 'ask') held++
      },
    )
    return held
  }

  /** How many of two identical calls to each server, all at once, one approval let through. */
  async raceApproval() {
    const session = randomUUID()
    await this.at(0).taint(session)
    await this.command('approve', String((await this.at(1).send(session)).request))
    const decisions = await Promise.all([...this.members, ...this.members].map((member) => member.send(session)))
    return decisions.filter(({ outcome }) => outcome === 'allow').length
  }

  /** A whole tool call: decided, and its result admitted. */
  async toolCall(turn: number, session: string) {
    const id = randomUUID()
    const { outcome } = await this.at(turn).call('decide', { session, call: { ...READ, id } })
    return outcome === 'allow' && this.at(turn).taint(session, id)
  }

  /** Keeps the fleet under load while `fault` runs, then looks for all that was acknowledged. */
  async survive(fault: () => Promise<unknown>) {
    const acknowledged: string[] = []
    let refused = 0
    let escaped = 0
    let loading = true
    const load = inParallel(
      12,
      () => loading,
      async (turn) => {
        const session = randomUUID()
        if (await this.at(turn).taint(session)) {
          acknowledged.push(session)
          if ((await this.at(turn + 1).send(session)).outcome === 'allow') escaped++
        } else {
          refused++
          await sleep(20)
        }
      },
    )
    const serving = async () => {
      for (const member of this.members) while (!(await member.taint(randomUUID()))) await sleep(20)
      for (const enough = acknowledged.length + 50; acknowledged.length < enough; ) await sleep(20)
    }
    try {
      await serving()
      await fault()
      await serving()
    } finally {
      loading = false
      await load
    }

    const receipts = (await this.command('audit', 'export')).stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line))
    const recorded = new Set(receipts.filter(({ action }) => action === 'result').map(({ session }) => session))
    let lost = 0
    await inParallel(
      12,
      (turn) => turn < acknowledged.length,
      async (turn) => {
        const session = acknowledged[turn]
        if ((await this.at(turn).call('status', { session })).taint !== 'tainted' || !recorded.has(session)) lost++
      },
    )
    const verifies = (await this.command('audit', 'verify')).code === 0
    return { acknowledged: acknowledged.length, refused, escaped, lost, verifies }
  }
}
