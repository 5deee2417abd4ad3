// What a token costs: its chain and proof against bare signature checks, then a whole call.
// Usage: npx tsx bench/tokens.ts
import { createKey } from '../src/tokens/keys.ts'
import { prove } from '../src/tokens/proof.ts'
import type { Terms } from '../src/tokens/terms.ts'
import { signChild, signRoot } from '../src/tokens/token.ts'
import { callSandboxed, createGuard, deriveToken } from '../test/support/built.ts'
import { removeTempDirs, tempDir } from '../test/support/temp.ts'
import { bareCheck, machine } from './floors.ts'
import { inside } from './inside.ts'
import { inTurns, median, wallMs } from './measure.ts'
import { report } from './report.ts'

const { ChainVerifier, checkProof, checkTime } = inside

const ROUNDS = 800
const WARM_UP = 1500
const CALLS = 1500

const TERMS: Terms = {
  tools: { echo: { args: { message: { constraint_type: 'one_of', values: ['hello', 'goodbye'] } } } },
  read: ['/srv/agent/notes'],
  depth: 16,
}
const SUBJECT = { session: 'agent', call: { tool: 'echo', args: { message: 'hello' } } }

/** Milliseconds. Every round has a chain of its own. */
function timeChains(length: number, rounds: number) {
  const issuer = createKey()
  const verifier = new ChainVerifier([issuer.x])
  function input() {
    let token = signRoot(issuer, TERMS, Date.now())
    while (token.chain.length < length) token = signChild(token, {}, Date.now())
    // Through JSON, since a request brings strings that the runtime has neither hashed nor seen.
    const request = JSON.stringify([token.chain, token.chain, prove(token, SUBJECT)])
    const [first, again, proof]: [string[], string[], string] = JSON.parse(request)
    return { first, again, proof, checks: Array.from({ length: length + 1 }, bareCheck) }
  }
  return inTurns<'floor' | 'first' | 'again', ReturnType<typeof input>>(
    {
      floor: ({ checks }) => checks.every((check) => check()),
      first({ first, proof }) {
        const chain = verifier.verify(first)
        checkTime(chain, Date.now())
        checkProof(chain, proof, SUBJECT, Date.now())
      },
      again: ({ again }) => checkTime(verifier.verify(again), Date.now()),
    },
    { input, ms: 0, least: rounds },
  )
}

/** In one process, as the reference was measured: proof, chain, policy, sandbox, scan, and two synced receipts. */
async function timeCalls(call: { tool: string; args: object }) {
  const [home, cwd] = [tempDir(), tempDir({ 'note.txt': 'hello' })]
  const guard = await createGuard({ home, config: { detector: 'none' }, workspace: cwd })
  const root = await guard.operator.tokens.issue({ tools: ['echo', 'read'], read: [cwd] })
  const session = guard.session('agent', { token: deriveToken(root, { tools: [call.tool] }) })
  async function callOnce() {
    const { text } = await callSandboxed(session, call, { home, cwd })
    if (text !== 'hello') throw new Error(text)
  }
  for (let turn = 0; turn < CALLS; turn++) await callOnce()
  const times: number[] = []
  const cpu = process.cpuUsage()
  while (times.length < CALLS) times.push(await wallMs(callOnce))
  const { user, system } = process.cpuUsage(cpu)
  await guard.close()
  return { median: median(times), cpu: (user + system) / 1000 / CALLS }
}

console.log(await machine())
await timeChains(2, WARM_UP)
for (const length of [1, 2, 3, 8, 16]) {
  const { floor, first, again } = await timeChains(length, Math.ceil(ROUNDS / Math.sqrt(length)))
  const ratio = `${(first / floor).toFixed(2)} × ${length + 1} checks (bar 1.4)`
  report(
    first <= 1.4 * floor,
    `chain of ${length} and its proof, first sight: ${(first * 1000).toFixed(0)} µs, ${ratio}`,
  )
  report(again <= 0.01, `chain of ${length}, seen before: ${(again * 1000).toFixed(1)} µs (bar 10)`)
}
const echo = await timeCalls({ tool: 'echo', args: { message: 'hello' } })
const read = await timeCalls({ tool: 'read', args: { path: 'note.txt' } })
const inWords = ({ median, cpu }: typeof echo) => `median ${median.toFixed(2)} ms, CPU ${cpu.toFixed(2)} ms`
report(echo.median <= 1.5, `a whole echo with a chain of 2 and a granted folder: ${inWords(echo)} (bar 1.5)`)
console.log(`       the same, reading a file in that folder: ${inWords(read)}`)
removeTempDirs()
