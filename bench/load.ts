// One server under honest agents and attackers, then flooded, then killed again and again. Linux, local sockets only.
// Usage: npx tsx bench/load.ts [agents] [kills]
import { Crowd } from '../test/support/crowd.ts'
import { flood, surviveKills } from '../test/support/ordeals.ts'
import { removeTempDirs } from '../test/support/temp.ts'
import { machine } from './floors.ts'
import { cpuMs, memoryOf, quantile } from './measure.ts'
import { report } from './report.ts'

const AGENTS = Number(process.argv[2] ?? 5000)
const KILLS = Number(process.argv[3] ?? 100)
/** As in the reference's test: 32 gateways, with 4 calls in flight each. */
const IN_FLIGHT = 128
const FLOOD_CALLS = 30_000
const FLOODS = 6

/** Two crowds, each of new agents with chains never seen. The first meets a server whose code is not yet compiled. */
async function load(crowd: Crowd): Promise<void> {
  const total = { calls: 0, ran: 0 }
  for (const state of ['cold', 'warm']) {
    const agents = await crowd.enlist(AGENTS, state)
    const cpu = () => [crowd.pid, process.pid].map((pid) => cpuMs([pid]))
    const before = cpu()
    const { tally, latencies, seconds } = await crowd.play(agents, IN_FLIGHT)
    const [server, agentsOwn] = cpu().map((ms, at) => ((ms - (before[at] ?? 0)) / tally.calls).toFixed(2))
    const rate = Math.round(tally.calls / seconds)
    const [p50, p99] = [0.5, 0.99].map((share) => quantile(latencies, share).toFixed(0))
    report(rate >= 2000, `${AGENTS} agents, ${state} server: ${rate} calls/s (bar 2,000)`)
    console.log(`       p50 ${p50} ms, p99 ${p99} ms; CPU ms a call: server ${server}, agents and sandbox ${agentsOwn}`)
    report(tally.escapes + tally.lost === 0, JSON.stringify(tally))
    total.calls += tally.calls
    total.ran += tally.ran
  }
  const { calls, ran } = await crowd.recorded()
  report(calls === total.calls && ran === total.ran, `the log verifies, with ${calls} decisions and ${ran} results`)
}

async function overload(crowd: Crowd): Promise<void> {
  const memory: number[] = []
  for (let wave = 0; wave < FLOODS; wave++) {
    const { refused, answered, failed } = await flood(crowd, FLOOD_CALLS)
    const [soon, late] = [refused, answered].map((times) => quantile(times, 0.5).toFixed(0))
    memory.push(Math.round(memoryOf(crowd.pid).now))
    report(
      refused.length > 0 && failed.length === 0,
      `${FLOOD_CALLS} calls, too many at once: ${refused.length} refused (p50 ${soon} ms), ${answered.length} answered (p50 ${late} ms), ` +
        `${failed.length} failed`,
    )
  }
  const [early, later] = [memory.slice(0, FLOODS / 2), memory.slice(FLOODS / 2)].map((half) => Math.max(...half))
  report(Number(later) <= Number(early) * 1.15, `memory after each flood: ${memory.join(', ')} MB`)
}

async function kills(crowd: Crowd): Promise<void> {
  const outcome = await surviveKills(crowd, KILLS)
  const lostNothing = Object.values(outcome.lost).every((count) => count === 0)
  report(lostNothing && outcome.verifies, `${KILLS} kills under load: ${JSON.stringify(outcome)}`)
}

console.log(await machine())
for (const part of [...(AGENTS > 0 ? [load, overload] : []), ...(KILLS > 0 ? [kills] : [])]) {
  const crowd = new Crowd()
  try {
    await crowd.start()
    await part(crowd)
  } finally {
    await crowd.stop()
    removeTempDirs()
  }
}
