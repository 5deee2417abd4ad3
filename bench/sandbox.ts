// What a call costs in the WASI sandbox, beside what a bare message to a worker costs.
// Usage: npm run build && npx tsx bench/sandbox.ts [folder to search]
import { once } from 'node:events'
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Worker } from 'node:worker_threads'
import { placesOf } from '../src/guard/places.ts'
import { packageFile } from '../src/install.ts'
import type { Bounds } from '../src/sandbox/wasi/files/reach.ts'
import type { RunOptions } from '../src/sandbox/wasi/run.ts'
import { Program, runProgram } from '../test/support/built.ts'

const ECHO_BAR_MS = 0.2
const MESSAGE = 'Hello from the sandbox.'

async function timed(run: () => unknown, times = 3000) {
  for (let n = 0; n < times / 5; n++) await run()
  const taken: number[] = []
  const before = process.cpuUsage()
  for (let n = 0; n < times; n++) {
    const start = performance.now()
    await run()
    taken.push(performance.now() - start)
  }
  const { user, system } = process.cpuUsage(before)
  taken.sort((a, b) => a - b)
  const round = (ms = 0) => Number(ms.toFixed(3))
  const at = (share: number) => round(taken[Math.floor(times * share)])
  return { 'median ms': at(0.5), 'p99 ms': at(0.99), 'CPU ms': round((user + system) / 1000 / times) }
}

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'glovebox-bench-')))
const searched = realpathSync(process.argv[2] ?? packageFile('src'))
const home = join(folder, 'home')
writeFileSync(join(folder, 'file'), MESSAGE)

async function granting(path: string): Promise<Bounds> {
  const { places } = await placesOf({ home, config: {} }, path)
  return { home, places, folders: [{ path, writable: false }] }
}

const echoing = await Program.load(packageFile('dist/echo.wasm'))
const fileTools = await Program.load(packageFile('dist/file-tools.wasm'))

/** Every run is checked, so that a failure is never timed as a success. */
const tool = (expected: string, options: RunOptions) => async () => {
  const { exitCode, stdout, stderr } = await runProgram(options.args ? fileTools : echoing, options)
  if (exitCode !== 0 || !Buffer.concat([stdout, stderr]).includes(expected))
    throw new Error(`${options.args ?? 'echo'} failed.`)
}

const mirror = new Worker(
  "const { parentPort: port } = require('node:worker_threads'); port.on('message', (it) => port.postMessage(it))",
  { eval: true },
)
const roundTrip = () => {
  mirror.postMessage(MESSAGE)
  return once(mirror, 'message')
}

const echo = { input: Buffer.from(MESSAGE) }
const bounds = await granting(folder)
const search = {
  args: ['search', '.', '.', '100', '', '.git', '60000', 'false'],
  input: Buffer.from('Zq\\w+\\d{9}'),
  bounds: await granting(searched),
  limits: { timeMs: 60_000, memoryBytes: 2 ** 28 },
}

try {
  const results = {
    'floor: a message to a worker and back': await timed(roundTrip),
    'floor: readFileSync': await timed(() => readFileSync(join(folder, 'file'))),
    'echo, fresh instance': await timed(tool(MESSAGE, echo)),
    'echo, with a granted folder': await timed(tool(MESSAGE, { ...echo, bounds })),
    'read a small file': await timed(tool(MESSAGE, { args: ['read', 'file', '1', '10', '1'], bounds })),
    'search a folder': await timed(tool('no matches', search), 5),
  }
  console.table(results)
  const median = results['echo, fresh instance']['median ms']
  console.log(`Echo: ${median} ms. The bar is ${ECHO_BAR_MS} ms; CleiMesh reports 0.46 ms on other hardware.`)
  if (median > ECHO_BAR_MS) process.exitCode = 1
} finally {
  await mirror.terminate()
  rmSync(folder, { recursive: true })
}
