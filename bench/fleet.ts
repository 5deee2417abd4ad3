// Three servers, PostgreSQL and the load, all on this machine. Usage: npx tsx bench/fleet.ts [tries]
import { Fleet, inParallel } from '../test/support/fleet.ts'
import { startPostgres } from '../test/support/postgres.ts'
import { removeTempDirs } from '../test/support/temp.ts'
import { machine } from './floors.ts'
import { cpuMs, quantile } from './measure.ts'
import { report } from './report.ts'

const TRIES = Number(process.argv[2] ?? 10_000)
const CALLS = 8000
const AGENTS = 1000
const IN_FLIGHT = 192
const RACES = 10

async function throughput(fleet: Fleet, postgresPids: () => number[]): Promise<string> {
  const cpu = () => [cpuMs(fleet.members.map(({ pid }) => pid)), cpuMs(postgresPids()), cpuMs([process.pid])]
  const latencies: number[] = []
  const before = cpu()
  const started = performance.now()
  const tried = await inParallel(
    IN_FLIGHT,
    (turn) => turn < CALLS,
    async (turn) => {
      const sent = performance.now()
      if (await fleet.toolCall(turn, `agent ${turn % AGENTS}`)) latencies.push(performance.now() - sent)
    },
  )
  const rate = (latencies.length * 1000) / (performance.now() - started)
  const [servers, postgres, load] = cpu().map((ms, i) => ((ms - (before[i] ?? 0)) / latencies.length).toFixed(2))
  const at = (share: number) => quantile(latencies, share).toFixed(0)
  if (latencies.length < tried) process.exitCode = 1
  return [
    `${rate.toFixed(0)} tool calls/s (each a decide and an admit, so ${(rate * 2).toFixed(0)} requests/s)`,
    `${tried - latencies.length} failed; p50 ${at(0.5)} ms and p99 ${at(0.99)} ms with ${IN_FLIGHT} in flight`,
    `CPU ms a call: servers ${servers}, PostgreSQL ${postgres}, load generator ${load}`,
  ].join('\n  ')
}

const cluster = await startPostgres()
const fleet = new Fleet(await cluster.newDatabase(), 3)
try {
  console.log(await machine())
  await fleet.start()

  const faults = {
    'a server killed under load': () =>
      fleet
        .at(1)
        .kill()
        .then(() => fleet.at(1).start()),
    'PostgreSQL crashed under load': () => cluster.crash().then(cluster.start),
  }
  for (const [what, fault] of Object.entries(faults)) {
    const result = await fleet.survive(fault)
    report(result.lost === 0 && result.escaped === 0 && result.verifies, `${what}: ${JSON.stringify(result)}`)
  }

  const uses: number[] = []
  while (uses.length < RACES) uses.push(await fleet.raceApproval())
  report(
    uses.every((count) => count === 1),
    `uses of an approval raced through all three: ${uses.join(', ')}`,
  )

  const held = await fleet.taintHolds(TRIES)
  report(held === TRIES, `taint held through another server: ${held} of ${TRIES}`)

  console.log(`While warming up: ${await throughput(fleet, cluster.pids)}`)
  console.log(`Warm: ${await throughput(fleet, cluster.pids)}`)
} finally {
  await fleet.stop()
  await cluster.remove()
  removeTempDirs()
}
