// Times shell analysis beside its floor, which is parsing alone. No command is run.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { parse } from 'unbash'
import { analyzeShell } from '../src/effects/shell/analyze.ts'
import { commandsIn, placesUnder } from '../test/shell/support.ts'

const TYPICAL_BAR_MICROSECONDS = 100

/** The time of one run, in microseconds: the best of several batches. */
function time(run: () => unknown, repeats: number): number {
  let best = Number.POSITIVE_INFINITY
  for (let batch = 0; batch < 3; batch++) {
    const start = process.hrtime.bigint()
    for (let turn = 0; turn < repeats; turn++) run()
    best = Math.min(best, Number(process.hrtime.bigint() - start) / 1000 / repeats)
  }
  return best
}

const root = realpathSync(mkdtempSync(`${tmpdir()}/glovebox-bench-`))
const places = placesUnder(root)
mkdirSync(`${places.cwd}/src`, { recursive: true })
for (const name of ['README.md', 'package.json', 'src/a.ts', 'src/b.ts']) writeFileSync(`${places.cwd}/${name}`, '')

const commands = [...commandsIn('reads'), ...commandsIn('everyday')]
for (let turn = 0; turn < 30; turn++) for (const command of commands) analyzeShell(command, places)

function percentiles(run: (command: string) => unknown) {
  const times = commands.map((command) => time(() => run(command), 5)).sort((a, b) => a - b)
  const at = (share: number) => Number(times[Math.floor(times.length * share)]?.toFixed(1))
  return { 'p50 µs': at(0.5), 'p90 µs': at(0.9), 'p99 µs': at(0.99) }
}

const typical = percentiles((command) => analyzeShell(command, places))
console.log(`${commands.length} everyday commands, against a workspace on disk`)
console.table({ 'parsing alone': percentiles(parse), analysis: typical })

rmSync(root, { recursive: true })
if (typical['p50 µs'] > TYPICAL_BAR_MICROSECONDS) process.exitCode = 1
