import assert from 'node:assert/strict'
import { once } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { Worker } from 'node:worker_threads'
import { onPath } from '../../../test/support/needs.ts'
import { FILESYSTEM_SERVER, mcpClient } from '../interfaces.ts'
import { BIN, bareNode, configure, glovebox, large, load, run, shipped } from '../stage.ts'
import { bar, compare, sizeOf } from '../table.ts'
import { prose } from '../words.ts'

const ECHO_BAR_MS = 0.2
const SMALL = 100

configure({})
const { callSandboxed, Program, runProgram } = await load('glovebox/sandbox')
const ECHO = shipped('dist/echo.wasm')
const program = await Program.load(ECHO)

const mirror = new Worker(
  "const { parentPort: port } = require('node:worker_threads'); port.on('message', (it) => port.postMessage(it))",
  { eval: true },
)
function roundTrip(bytes: Buffer) {
  mirror.postMessage(bytes)
  return once(mirror, 'message')
}

for (const size of [SMALL, large(4_000_000)]) {
  const what = `Echo ${sizeOf(size)} in a fresh instance`
  const bytes = Buffer.alloc(size, 'echo ')
  const rounds = { input: () => bytes, ms: 1000 }
  const library = async (input: Buffer) => assert.equal((await runProgram(program, { input })).stdout.length, size)
  const command = (input: Buffer) => assert.equal(glovebox(['run', ECHO], { input }).length, size)
  const { ours } = await compare(what, { library }, { 'a message to a worker and back': roundTrip }, rounds)
  if (size === SMALL) bar('An echo in a fresh sandbox', ours, ECHO_BAR_MS, ' ms')
  await compare(what, { command }, bareNode, rounds)
}
await mirror.terminate()

const guard = await (await load('glovebox')).createGuard()
const session = guard.session('library')
const [tools, peer] = [await mcpClient([BIN, 'mcp']), await mcpClient([FILESYSTEM_SERVER, process.cwd()])]

function ways(tool: string, args: Record<string, unknown>, expected: string): Record<string, () => unknown>[] {
  const library = async () => {
    const { isError, text } = await callSandboxed(session, { tool, args })
    assert(!isError && text.includes(expected), text)
  }
  return [{ library }, { gateway: () => tools.call(tool, args, expected) }]
}

const path = resolve('notes.txt')
const unguarded = { 'the filesystem server, unguarded': () => peer.call('read_text_file', { path }) }
for (const size of [SMALL, 50_000]) {
  const input = () => writeFileSync(path, `Notes. ${prose(size)}`)
  for (const way of ways('read', { path }, 'Notes.')) {
    await compare(`Decide, read and admit ${sizeOf(size)}`, way, unguarded, { input })
  }
}

const count = large(500)
mkdirSync('many')
for (let at = 0; at < count; at++) writeFileSync(`many/${at}.txt`, `${prose(10_000)}\nSerial ${at}x`)
const pattern = 'Serial [0-9]*17x'
for (const way of ways('search', { path: 'many', pattern }, 'Serial 17x')) {
  await compare(`Search ${count} files of 10 KB`, way, { 'grep -r': () => run('grep', ['-rE', pattern, 'many']) })
}
await Promise.all([guard.close(), tools.close(), peer.close()])

if (onPath('bwrap')) {
  await compare(
    'confine -- true',
    { command: () => glovebox(['confine', '--', 'true']) },
    { 'bubblewrap alone': () => run('bwrap', ['--unshare-all', '--ro-bind', '/', '/', 'true']) },
  )
}
