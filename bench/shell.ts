// Times shell analysis beside its floor, which is parsing alone. No command is run. Usage: npx tsx bench/shell.ts
import { parse } from 'unbash'
import { analyzeShell } from '../src/effects/shell/analyze.ts'
import { commandsIn, placesUnder } from '../test/shell/support.ts'
import { removeTempDirs, tempDir } from '../test/support/temp.ts'
import { inTurns, quantile } from './measure.ts'
import { report } from './report.ts'

const TYPICAL_BAR_MICROSECONDS = 100

const files = ['README.md', 'package.json', 'src/a.ts', 'src/b.ts']
const places = placesUnder(tempDir(Object.fromEntries(files.map((name) => [`home/project/${name}`, '']))))

const commands = [...commandsIn('reads'), ...commandsIn('everyday')]
const contenders = { parsing: parse, analysis: (command: string) => analyzeShell(command, places) }
for (let turn = 0; turn < 30; turn++) for (const command of commands) contenders.analysis(command)

const times: Record<keyof typeof contenders, number>[] = []
for (const command of commands) times.push(await inTurns(contenders, { ms: 0, least: 14, input: () => command }))
removeTempDirs()

function percentiles(name: keyof typeof contenders) {
  const microseconds = times.map((time) => time[name] * 1000)
  const at = (share: number) => Number(quantile(microseconds, share).toFixed(1))
  return { 'p50 µs': at(0.5), 'p90 µs': at(0.9), 'p99 µs': at(0.99) }
}

console.log(`${commands.length} everyday commands, against a workspace on disk`)
console.table({ 'parsing alone': percentiles('parsing'), analysis: percentiles('analysis') })
const typical = percentiles('analysis')['p50 µs']
report(typical <= TYPICAL_BAR_MICROSECONDS, `a typical command: ${typical} µs (bar ${TYPICAL_BAR_MICROSECONDS})`)
