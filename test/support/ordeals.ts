// What a server must come through under a crowd: being killed, and being flooded.
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { request } from 'undici'
import type { Call } from '../../src/guard/api.ts'
import { deriveToken } from '../../src/guard/token-terms.ts'
import { DEFAULT_CAPACITY } from '../../src/server/capacity.ts'
import { runningServer } from '../../src/server/instance.ts'
import { prove } from '../../src/tokens/proof.ts'
import { type Agent, type Crowd, read, write } from './crowd.ts'
import { inParallel } from './fleet.ts'

const SEND: Call = { tool: 'send_mail', args: { to: 'pat@example.com' } }
const AGENTS_A_ROUND = 400
const WORKERS = 16

/** What the server said was done, before it was killed. */
interface Acknowledged {
  /** Each as `ACTION ID`. */
  receipts: string[]
  tainted: Agent[]
  approved: Agent[]
  /** Calls that were allowed, with their proofs. */
  proved: { agent: Agent; call: Call }[]
}

/** Taints an agent and has a question of its approved, noting each step that the server acknowledges. */
async function work(crowd: Crowd, agent: Agent, turn: number, noted: Acknowledged, approve: Approve): Promise<void> {
  const session = crowd.session(turn, agent.name, agent.token)
  const plain = read(join(crowd.folder, 'inbox/mail.txt'))
  const call = { ...plain, proof: prove(agent.token, { session: agent.name, call: plain }) }
  const { id, outcome } = await session.decide(call)
  if (outcome !== 'allow') return
  noted.receipts.push(`decision ${id}`)
  noted.proved.push({ agent, call })
  if ((await session.admit({ ...plain, id, result: 'Lunch is at noon.' })).withheld) return
  noted.receipts.push(`result ${id}`)
  noted.tainted.push(agent)
  const asked = await session.decide(SEND)
  if (!asked.request) return
  noted.receipts.push(`decision ${asked.id}`)
  if (!(await approve(asked.request))) return
  noted.receipts.push(`approval ${asked.request}`)
  noted.approved.push(agent)
}

type Approve = (request: string) => Promise<boolean>

/** Approves through the running server, so that it is the one to be killed in the middle of it. */
async function operatorOf({ home }: Crowd): Promise<Approve> {
  const { port, token } = (await runningServer(home)) ?? {}
  const options = { method: 'POST', headers: { authorization: `Bearer ${token}` }, body: '{"answer":"once"}' }
  return (id) =>
    request(`http://127.0.0.1:${port}/api/approvals/${id}`, options).then(
      ({ statusCode, body }) => body.dump().then(() => statusCode === 200),
      () => false,
    )
}

/** Loads the server until it has acknowledged an approval, then kills it a moment later, with calls in flight. */
async function killUnderLoad(crowd: Crowd, agents: Agent[], delayMs: number): Promise<Acknowledged> {
  const noted: Acknowledged = { receipts: [], tainted: [], approved: [], proved: [] }
  const approve = await operatorOf(crowd)
  let loading = true
  const load = inParallel(
    WORKERS,
    () => loading && agents.length > 0,
    (turn) => work(crowd, agents.pop() as Agent, turn, noted, approve),
  )
  while (noted.approved.length === 0 && agents.length > 0) await sleep(1)
  await sleep(delayMs)
  if (agents.length === 0) throw new Error('The load ran out before the kill.')
  loading = false
  await Promise.all([crowd.kill(), load])
  return noted
}

async function countOf<T>(items: T[], holds: (item: T, turn: number) => Promise<boolean>): Promise<number> {
  return (await Promise.all(items.map(holds))).filter(Boolean).length
}

/** How much of what was acknowledged the next server does not know. */
async function forgotten(crowd: Crowd, { tainted, approved, proved }: Acknowledged) {
  const said = async (turn: number, name: string, token: Agent['token'], call: Call) =>
    (await crowd.session(turn, name, token).decide(call)).message
  return {
    taints: await countOf(tainted, async ({ name, root }, turn) => {
      const words = await said(turn, `${name}, again`, deriveToken(root), write(join(crowd.folder, 'out/file')))
      return !words.includes('only until external content is read')
    }),
    approvals: await countOf(
      approved,
      async ({ name, token }, turn) => !(await said(turn, name, token, SEND)).includes('approved exactly this call'),
    ),
    proofs: await countOf(
      proved,
      async ({ agent, call }, turn) => !(await said(turn, agent.name, agent.token, call)).includes('used before'),
    ),
  }
}

/** Kills the running server with SIGKILL `times` times, and looks for all that it had acknowledged. */
export async function surviveKills(crowd: Crowd, times: number) {
  const receipts: string[] = []
  const acknowledged = { taints: 0, approvals: 0, proofs: 0 }
  const lost = { ...acknowledged }
  const agents: Agent[] = []
  for (let round = 0; round < times; round++) {
    agents.push(...(await crowd.enlist(AGENTS_A_ROUND - agents.length, `round-${round}`)))
    const noted = await killUnderLoad(crowd, agents, (round * 7) % 40)
    await crowd.start()
    const gone = await forgotten(crowd, noted)
    const kept = { taints: noted.tainted, approvals: noted.approved, proofs: noted.proved }
    for (const kind of ['taints', 'approvals', 'proofs'] as const) {
      acknowledged[kind] += kept[kind].length
      lost[kind] += gone[kind]
    }
    receipts.push(...noted.receipts)
  }
  const log = await crowd.receipts()
  const recorded = new Set(log?.map(({ action, facts }) => `${action} ${facts.call ?? facts.request}`))
  return {
    acknowledged: { ...acknowledged, receipts: receipts.length },
    lost: { ...lost, receipts: receipts.filter((receipt) => !recorded.has(receipt)).length },
    verifies: log !== undefined,
  }
}

/** Keeps more calls in flight than the server will hold. Gives how long each took, by how it ended. */
export async function flood(crowd: Crowd, calls: number) {
  const times = { refused: [] as number[], answered: [] as number[], failed: [] as number[] }
  await inParallel(
    DEFAULT_CAPACITY.requests + 200,
    (turn) => turn < calls,
    async (turn) => {
      const sent = performance.now()
      const { outcome, message } = await crowd.session(turn, `flood-${turn % 20}`).decide(read('notes/note.txt'))
      const kind = outcome === 'allow' ? 'answered' : message.includes('at its capacity') ? 'refused' : 'failed'
      times[kind].push(performance.now() - sent)
    },
  )
  return times
}
