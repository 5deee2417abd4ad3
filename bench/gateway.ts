// What the gateway adds to a tool call: the official client and filesystem server, with and without it in between.
// Usage: npx tsx bench/gateway.ts
import { execFileSync } from 'node:child_process'
import { closeSync, fsyncSync, mkdirSync, mkdtempSync, openSync, rmSync, writeFileSync, writeSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { packageFile } from '../src/install.ts'

const BIN = packageFile('dist/glovebox.cjs')
const SERVER = packageFile('node_modules/@modelcontextprotocol/server-filesystem/dist/index.js')
/** The floor for any proxy: a process that copies bytes and does nothing else. */
const PIPE = `const child = require('child_process').spawn(process.execPath, process.argv.slice(1))
process.stdin.pipe(child.stdin); child.stdout.pipe(process.stdout)`

const SIZES = [
  { bytes: 100, calls: 1500 },
  { bytes: 10_000, calls: 200 },
  { bytes: 1_000_000, calls: 6 },
]

const folder = mkdtempSync(join(tmpdir(), 'glovebox-bench-'))
const files = join(folder, 'files')
const env = { GLOVEBOX_HOME: join(folder, 'home') }

async function connect(prefix: string[]): Promise<Client> {
  const client = new Client({ name: 'bench', version: '1' })
  const args = [...prefix, SERVER, files]
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: 'ignore' }))
  await client.listTools()
  return client
}

async function timeOf(run: () => unknown): Promise<number> {
  const start = performance.now()
  await run()
  return performance.now() - start
}

/** Of the second half, since the first warms the compiler. */
const median = (times: number[]): number =>
  Number(
    times
      .slice(times.length / 2)
      .sort((a, b) => a - b)
      [times.length >> 2]?.toFixed(2),
  )

/** Numbered sentences, so that no cache can answer for a later call. */
function prose(bytes: number, seed: number): string {
  const line = (_: unknown, n: number) => `Ferry ${seed}-${n} leaves the north pier at nine and returns by noon.\n`
  return Array.from({ length: bytes / 50 }, line)
    .join('')
    .slice(0, bytes)
}

mkdirSync(files)
const clients = {
  direct: await connect([]),
  'bare pipe': await connect(['-e', PIPE]),
  gateway: await connect([BIN, 'mcp', '--', process.execPath]),
}
const journal = openSync(join(folder, 'journal'), 'a')
const rows: Record<string, Record<string, number>> = {}
for (const { bytes, calls } of SIZES) {
  const times: Record<string, number[]> = { direct: [], 'bare pipe': [], gateway: [], 'one fsync': [] }
  const path = join(files, 'timetable.txt')
  for (let n = 0; n < calls; n++) {
    writeFileSync(path, prose(bytes, n))
    for (const [name, client] of Object.entries(clients)) {
      const read = async () => {
        const result = await client.callTool({ name: 'read_text_file', arguments: { path } })
        if (result.isError) throw new Error(JSON.stringify(result.content))
      }
      times[name]?.push(await timeOf(read))
    }
    writeSync(journal, 'receipt')
    times['one fsync']?.push(await timeOf(() => fsyncSync(journal)))
  }
  const row = Object.fromEntries(Object.entries(times).map(([name, taken]) => [name, median(taken)]))
  rows[`${bytes} bytes`] = { ...row, added: Number((Number(row.gateway) - Number(row.direct)).toFixed(2)) }
}
console.log('Median milliseconds a call. The gateway syncs twice: the decision, then the taint.')
console.table(rows)

closeSync(journal)
await Promise.all(Object.values(clients).map((client) => client.close()))
execFileSync(process.execPath, [BIN, 'stop'], { env })
rmSync(folder, { recursive: true })
