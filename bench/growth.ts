// Feeds every reader hostile shapes at one size and at ten times that, with no detector. Linear growth is a ratio of 10.
// Then checks that the built command refuses input past each limit quickly, and reads the fullest pages, under memory caps.
// Usage: npx tsx bench/growth.ts [--kilobytes LARGER_SIZE] [--all] [READER… | refusals | heap]
import { spawnSync } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { GCProfiler, getHeapStatistics, setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { GloveboxError } from '../src/errors.ts'
import { packageFile } from '../src/install.ts'
import { printable } from '../src/printable.ts'
import { grown, repeated } from '../test/support/repeated.ts'
import { READERS, type Reader } from './growth/readers.ts'
import { cpuMs } from './measure.ts'
import { quantile, report } from './report.ts'

/** Quadratic growth gives 100. Caches and the collector make linear work vary up to about this. */
const WORST_RATIO = 30
/** Smaller figures are mostly noise, so a ratio is taken against these at least. */
const LEAST = { ms: 2, megabytes: 1 }

const { values, positionals } = parseArgs({
  options: { kilobytes: { type: 'string', default: '200' }, all: { type: 'boolean' } },
  allowPositionals: true,
})
const bytes = Number(values.kilobytes) * 1000

setFlagsFromString('--expose-gc')
const collect: () => void = runInNewContext('gc')

/** CPU time on all threads, and how far this thread's heap rose. A refusal is an answer too; any other error is not. */
async function costOf({ read }: Reader, input: string): Promise<typeof LEAST> {
  collect()
  const profiler = new GCProfiler()
  const [heap, cpu] = [getHeapStatistics().used_heap_size, process.cpuUsage()]
  profiler.start()
  try {
    await read(input)
  } catch (error) {
    if (!(error instanceof GloveboxError)) throw error
  }
  const { user, system } = process.cpuUsage(cpu)
  const peaks = profiler.stop().statistics.map(({ beforeGC }) => beforeGC.heapStatistics.usedHeapSize)
  return {
    ms: (user + system) / 1000,
    megabytes: (Math.max(getHeapStatistics().used_heap_size, ...peaks) - heap) / 1e6,
  }
}

async function growthOf(reader: Reader, shape: string) {
  const input = grown(shape, bytes / 10)
  await costOf(reader, input)
  const [small, large] = [await costOf(reader, input), await costOf(reader, grown(shape, bytes))]
  const ratio = (of: keyof typeof LEAST) => large[of] / Math.max(small[of], LEAST[of])
  return { ...large, time: ratio('ms'), memory: ratio('megabytes') }
}

async function grow(name: string, reader: Reader): Promise<void> {
  const rows: Awaited<ReturnType<typeof growthOf>>[] = []
  for (const shape of reader.shapes) {
    const row = await growthOf(reader, shape)
    const { time, memory, ms, megabytes } = row
    if (values.all || Math.max(time, memory) > WORST_RATIO) {
      const figures = `time ${time.toFixed(1)}× to ${ms.toFixed(0)} ms, memory ${memory.toFixed(1)}× to ${megabytes.toFixed(0)} MB`
      console.log(`       ${name} ${printable(JSON.stringify(shape))}: ${figures}`)
    }
    rows.push(row)
  }
  const at = (share: number, of: keyof (typeof rows)[number]) =>
    Math.round(
      quantile(
        rows.map((row) => row[of]),
        share,
      ),
    )
  report(
    Math.max(at(1, 'time'), at(1, 'memory')) <= WORST_RATIO,
    `${name}, ${rows.length} shapes. At worst: time ${at(1, 'time')}×, memory ${at(1, 'memory')}×, ${at(1, 'ms')} ms, ${at(1, 'megabytes')} MB`,
  )
}

const HEAP_CAP_MB = 256
const REFUSAL_MS = 2000

const PAST_A_LIMIT: [file: string, shape: string, megabytes: number][] = [
  ['large.txt', '«a»', 100],
  ['large.html', '«a»', 100],
  ['large.json', '«[»', 100],
  ['large.pdf', '«a»', 100],
  ['large.eml', '«a»', 100],
  ['elements.html', '«<p>»', 8],
  ['reopened.html', '<p>«<b id=№>»«<p>x»', 0.1],
  ['headers.eml', '«a: b\n»', 60],
  ['parts.eml', 'Content-Type: multipart/mixed; boundary=b\n\n«--b\n\n»', 60],
  ['lines.eml', '\n«a\n»', 60],
]

/** The pages that take the most memory, each with as many repeats as the limits allow. */
const FULLEST: [shape: string, count: number][] = [
  ['«<p>a»', 999_990],
  ['«<p>a</p>a»', 930_000],
  ['«<div>a»', 999_990],
  ['«<p id=№>a»', 595_000],
  ['<style>p{font-size:1px}</style>«<p>a</p>a»', 930_000],
  ['<style>p{position:absolute;padding:1.5px;overflow:hidden;background:#eee}</style>«<p>a</p>a»', 930_000],
  ['<style>p::before{content:"a"}</style>«<p>a</p>a»', 930_000],
  ['«<p style=all:unset;top:№px>a»', 250_000],
  [`<style>p{top:calc(${'1em + '.repeat(200)}1em)}</style>«<b style=font-size:№px><p>a</b>»`, 200_000],
  ['<style>«@import"№";»</style><p>a', 520_000],
  ['«<iframe srcdoc=a></iframe>»', 249_000],
  ['<style>«@layer{p{top:0}}»</style><p>a', 520_000],
  [`«<p style="--a:№${',a'.repeat(200)}">a»`, 19_000],
]
const READER_HEAP_MB = 1024

/** Runs the built command on a file, with no detector. */
function scanFile(name: string, content: string, heapMb: number): { status: number | null; ms: number } {
  const folder = mkdtempSync(join(tmpdir(), 'glovebox-growth-'))
  writeFileSync(join(folder, 'config.json'), '{"detector":"none"}')
  writeFileSync(join(folder, name), content)
  const before = cpuMs([process.pid])
  const args = [`--max-old-space-size=${heapMb}`, packageFile('dist/glovebox.cjs'), 'scan', join(folder, name)]
  const options = { env: { GLOVEBOX_HOME: folder }, stdio: 'ignore', timeout: 300_000 } as const
  const { status } = spawnSync(process.execPath, args, options)
  const ms = cpuMs([process.pid]) - before
  rmSync(folder, { recursive: true })
  return { status, ms }
}

function refusals(): void {
  for (const [name, shape, megabytes] of PAST_A_LIMIT) {
    const { status, ms } = scanFile(name, grown(shape, megabytes * 1e6), HEAP_CAP_MB)
    report(status === 3 && ms <= REFUSAL_MS, `${name}, ${megabytes} MB: exit ${status} after ${ms} ms of CPU`)
  }
}

function heap(): void {
  for (const [shape, count] of FULLEST) {
    const { status, ms } = scanFile('full.html', repeated(shape, count), READER_HEAP_MB)
    report(status === 0 || status === 1, `${shape.slice(0, 60)}: exit ${status} after ${ms} ms of CPU`)
  }
}

const isWanted = (name: string) => positionals.length === 0 || positionals.includes(name)

for (const [name, reader] of Object.entries(READERS)) if (isWanted(name)) await grow(name, reader)
if (isWanted('refusals')) refusals()
if (isWanted('heap')) heap()
