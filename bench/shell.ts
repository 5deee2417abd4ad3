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

/** Each makes a command of about `size` characters. */
const SHAPES: Record<string, (size: number) => string> = {
  'here-document': (size) => `cat > a <<'EOF'\n${'a line of text\n'.repeat(size / 15)}EOF`,
  'inline program': (size) => `python3 -c '${'x = a.b / c; '.repeat(size / 13)}'`,
  'many commands': (size) => 'echo a; '.repeat(size / 8),
  'many files': (size) => `cat ${Array.from({ length: size / 8 }, (_, at) => `f${at}`).join(' ')}`,
  'nested substitutions': (size) => `${'echo $('.repeat(size / 8)}a${')'.repeat(size / 8)}`,
  'unclosed substitutions': (size) => `echo ${'"$('.repeat(size / 3)}`,
  'nested loops': (size) => `${'for a in 1 2; do '.repeat(size / 24)}ls${'; done'.repeat(size / 24)}`,
  'brace bomb': (size) => `echo ${'{a,b}'.repeat(size / 5)}`,
  'doubling variable': (size) => `a=a; ${'a=$a$a; '.repeat(size / 8)}`,
  'sed script': (size) => `sed '${'s/[a]/b/;'.repeat(size / 9)}' a`,
  'long path': (size) => `cat ${'a/../'.repeat(size / 5)}a`,
}

console.log('Large and hostile commands, in ms')
const growth = Object.entries(SHAPES).map(([name, shape]) => {
  const cells = [10, 100, 900].map((kilobytes) => {
    const command = shape(kilobytes * 1000)
    return [`${kilobytes} KB`, Number((time(() => analyzeShell(command, places), 1) / 1000).toFixed(1))]
  })
  return [name, Object.fromEntries(cells)]
})
console.table(Object.fromEntries(growth))

rmSync(root, { recursive: true })
if (typical['p50 µs'] > TYPICAL_BAR_MICROSECONDS) process.exitCode = 1
