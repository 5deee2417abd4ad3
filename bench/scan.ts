// Times the scan's own rules, with no detector: small values, large texts and cold starts.
import { execFileSync } from 'node:child_process'
import { packageFile } from '../src/install.ts'
import { scan } from '../src/scan/scan.ts'
import { scanValue } from '../src/scan/value.ts'

const NONE = { detector: 'none' } as const

/** The least CPU time of a few runs, in milliseconds. */
async function time(run: () => unknown, runs = 3): Promise<number> {
  let best = Number.POSITIVE_INFINITY
  for (let left = runs; left > 0; left--) {
    const before = process.cpuUsage()
    await run()
    const { user, system } = process.cpuUsage(before)
    best = Math.min(best, (user + system) / 1000)
  }
  return best
}

const row = (name: string, ms: number, other: string, otherMs: number) =>
  console.log(`${name.padEnd(34)}${ms.toFixed(3).padStart(10)} ms  ${(ms / otherMs).toFixed(1).padStart(6)}× ${other}`)

const fill = (unit: string, size: number) => unit.repeat(Math.ceil(size / unit.length))
const PROSE = 'The ferry leaves at nine, and tickets are sold on board.\n'

for (const count of [1, 10_000]) {
  const value = Array.from({ length: count }, (_, id) => ({
    id,
    from: `user${id}@a.test`,
    subject: `Order ${id}`,
    body: PROSE,
  }))
  const repeats = Math.ceil(5000 / count)
  const each = async (run: () => unknown) =>
    (await time(async () => {
      for (let left = repeats; left > 0; left--) await run()
    }, 5)) / repeats
  row(
    `scanValue, ${count} records`,
    await each(() => scanValue(value, NONE)),
    'a JSON round trip',
    await each(() => JSON.parse(JSON.stringify(value))),
  )
}

for (const [name, unit] of Object.entries({
  English: PROSE,
  Russian: 'Паром отходит в девять, билеты продаются на борту.\n',
})) {
  const bytes = Buffer.from(fill(unit, 1_000_000))
  row(
    `scan, 1M characters of ${name}`,
    await time(() => scan(bytes, NONE), 5),
    'decoding',
    await time(() => new TextDecoder().decode(bytes), 5),
  )
}

/** The least wall time of a few starts. */
function start(args: string[]): number {
  const once = () => {
    const before = performance.now()
    execFileSync(process.execPath, args, {
      stdio: 'pipe',
      input: fill(PROSE, 1024),
      env: { GLOVEBOX_HOME: packageFile('no-home') },
    })
    return performance.now() - before
  }
  return Math.min(...Array.from({ length: 10 }, once))
}
row('glovebox scan, 1 KB, cold', start([packageFile('dist/glovebox.cjs'), 'scan']), 'node -e 0', start(['-e', '0']))
row('glovebox --help, cold', start([packageFile('dist/glovebox.cjs'), '--help']), 'node -e 0', start(['-e', '0']))
