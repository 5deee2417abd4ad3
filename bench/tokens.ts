// What a token costs: its chain and proof against bare signature checks, then a whole call.
// Usage: npx tsx bench/tokens.ts
import { loadavg } from 'node:os'
import { createKey } from '../src/tokens/keys.ts'
import { prove } from '../src/tokens/proof.ts'
import { signChild, signRoot, type Terms } from '../src/tokens/token.ts'
import { callSandboxed, createGuard, deriveToken } from '../test/support/built.ts'
import { removeTempDirs, tempDir } from '../test/support/temp.ts'
import { fsyncMs } from './fsync.ts'
import { inside } from './inside.ts'
import { quantile, report } from './report.ts'
import { bareCheck, microseconds } from './signature.ts'

const { ChainVerifier, checkProof, checkTime } = inside

const ROUNDS = 400
const WARM_UP = 1500
const CALLS = 1500

const TERMS: Terms = {
  tools: { echo: { args: { message: { constraint_type: 'one_of', values: ['hello', 'goodbye'] } } } },
  read: ['/srv/agent/notes'],
  depth: 16,
}
const SUBJECT = { session: 'agent', call: { tool: 'echo', args: { message: 'hello' } } }

/** Every round has a chain of its own, and its floor is timed next to it, so both meet the same noise. */
function timeChains(length: number, rounds: number) {
  const issuer = createKey()
  const verifier = new ChainVerifier([issuer.x])
  const times = Array.from({ length: rounds }, () => {
    let token = signRoot(issuer, TERMS, Date.now())
    while (token.chain.length < length) token = signChild(token, {}, Date.now())
    const checks = Array.from({ length: length + 1 }, bareCheck)
    // Through JSON, since a request brings strings that the runtime has neither hashed nor seen.
    const request = JSON.stringify([token.chain, token.chain, prove(token, SUBJECT)])
    const [first, again, proof]: [string[], string[], string] = JSON.parse(request)
    return {
      floor: microseconds(() => checks.every((check) => check())),
      first: microseconds(() => {
        const chain = verifier.verify(first)
        checkTime(chain, Date.now())
        checkProof(chain, proof, SUBJECT, Date.now())
      }),
      again: microseconds(() => checkTime(verifier.verify(again), Date.now())),
    }
  })
  const of = (name: keyof (typeof times)[number]) =>
    quantile(
      times.map((round) => round[name]),
      0.5,
    )
  return { floor: of('floor'), first: of('first'), again: of('again') }
}

/** In one process, as the reference was measured: proof, chain, policy, sandbox, scan, and two synced receipts. */
async function timeCalls(call: { tool: string; args: object }) {
  const [home, cwd] = [tempDir(), tempDir({ 'note.txt': 'hello' })]
  const guard = await createGuard({ home, config: { detector: 'none' }, workspace: cwd })
  const root = await guard.operator.tokens.issue({ tools: ['echo', 'read'], read: [cwd] })
  const session = guard.session('agent', { token: deriveToken(root, { tools: [call.tool] }) })
  const times: number[] = []
  let cpu = process.cpuUsage()
  while (times.length < 2 * CALLS) {
    if (times.length === CALLS) cpu = process.cpuUsage()
    const started = performance.now()
    const { text } = await callSandboxed(session, call, { home, cwd })
    times.push(performance.now() - started)
    if (text !== 'hello') throw new Error(text)
  }
  const { user, system } = process.cpuUsage(cpu)
  await guard.close()
  return { median: quantile(times.slice(CALLS), 0.5), cpu: (user + system) / 1000 / CALLS }
}

const { floor } = timeChains(2, WARM_UP)
console.log(
  `Load ${loadavg()[0]?.toFixed(1)}, fsync ${fsyncMs().toFixed(2)} ms, Ed25519 check ${(floor / 3).toFixed(0)} µs`,
)
for (const length of [1, 2, 3, 8, 16]) {
  const { floor, first, again } = timeChains(length, Math.ceil(ROUNDS / Math.sqrt(length)))
  const ratio = `${(first / floor).toFixed(2)} × ${length + 1} checks (bar 1.4)`
  report(first <= 1.4 * floor, `chain of ${length} and its proof, first sight: ${first.toFixed(0)} µs, ${ratio}`)
  report(again <= 10, `chain of ${length}, seen before: ${again.toFixed(1)} µs (bar 10)`)
}
const echo = await timeCalls({ tool: 'echo', args: { message: 'hello' } })
const read = await timeCalls({ tool: 'read', args: { path: 'note.txt' } })
const inWords = ({ median, cpu }: typeof echo) => `median ${median.toFixed(2)} ms, CPU ${cpu.toFixed(2)} ms`
report(echo.median <= 1.5, `a whole echo with a chain of 2 and a granted folder: ${inWords(echo)} (bar 1.5)`)
console.log(`     the same, reading a file in that folder: ${inWords(read)}`)
removeTempDirs()
