import { writeFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { FILESYSTEM_SERVER, mcpClient } from '../interfaces.ts'
import { BIN, configure, large } from '../stage.ts'
import { bar, compare, sizeOf } from '../table.ts'
import { prose } from '../words.ts'

const BAR_MS = 2

/** The floor for any proxy: a process that copies bytes and does nothing else. */
const PIPE = `const child = require('child_process').spawn(process.execPath, process.argv.slice(1))
process.stdin.pipe(child.stdin); child.stdout.pipe(process.stdout)`

configure({})
const server = [FILESYSTEM_SERVER, process.cwd()]
const direct = await mcpClient(server)
const piped = await mcpClient(['-e', PIPE, ...server])
const guarded = await mcpClient([BIN, 'mcp', '--', process.execPath, ...server])

const path = resolve('notes.txt')
const reading = (client: typeof direct, expected?: string) => () => client.call('read_text_file', { path }, expected)
const gateway = { gateway: reading(guarded, '<external_content') }
const unguarded = { 'the same call, unguarded': reading(direct) }
const filled = (size: number) => () => writeFileSync(path, prose(size))

const small = await compare('A result of 100 B', gateway, unguarded, { input: filled(100), ms: 6000 })
bar('A small call through the gateway, receipts included, adds', small.ours - small.theirs, BAR_MS, ' ms')
await compare('A result of 100 B', gateway, { 'through a bare pipe': reading(piped) }, { input: filled(100), ms: 1500 })
for (const size of [10_000, large(500_000)]) {
  await compare(`A result of ${sizeOf(size)}`, gateway, unguarded, { input: filled(size), ms: 1000, least: 2 })
}

await Promise.all([direct, piped, guarded].map((client) => client.close()))
