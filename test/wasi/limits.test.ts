import { existsSync, readdirSync, readlinkSync } from 'node:fs'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { cappedModule } from '../../src/sandbox/wasi/binary.ts'
import { MAX_TABLE_ELEMENTS } from '../../src/sandbox/wasi/limits.ts'
import { Program } from '../../src/sandbox/wasi/program.ts'
import { runProgram } from '../../src/sandbox/wasi/run.ts'
import { tempDir } from '../support/temp.ts'
import { boundsOf, reading } from './machine.ts'
import { binary, command, opening, program, SPIN } from './wat.ts'

const START = '(func (export "_start"))'
const run = (text: string) => runProgram(new Program('a.wasm', binary(`(module ${text})`)))
const cat = program('(call $copy (i32.const 0))')

describe('a module is refused', () => {
  test.each([
    [`(import "env" "system" (func)) ${START}`, /does not have/],
    [`(import "wasi_snapshot_preview1" "constructor" (func)) ${START}`, /does not have/],
    [`(import "wasi_snapshot_preview1" "fd_close" (memory 1)) ${START}`, /does not have/],
    [`(import "wasi_snapshot_preview1" "fd_close" (func (param f64) (result i32))) ${START}`, /wrong signature/],
    [`(memory 1) (memory 1) ${START}`, /too many memories/],
    [`(memory 1 1 shared) ${START}`, /shared or 64-bit/],
    [`(memory i64 1) ${START}`, /shared or 64-bit/],
    [`(memory 1025) ${START}`, /the limit is 64 MiB/],
    [`(table 9000000 funcref) ${START}`, /table of more than/],
    [`${'(table 1 funcref)'.repeat(5)} ${START}`, /too many tables/],
    [`(type (array (mut i32))) ${START}`, /garbage-collected/],
    ['(func (export "main"))', /no _start/],
    [`(func (export "memory")) ${START}`, /other than its memory/],
    ['(func (export "_start") (i32.const 1))', /not valid WebAssembly/],
  ])('%s', (text, message) => expect(run(text)).rejects.toThrow(message))

  test('however it is damaged, with an error of ours', () => {
    const good = command('', '(table 1 funcref)')
    fc.assert(
      fc.property(fc.nat(good.length - 1), fc.nat(255), fc.boolean(), (at, byte, cuts) => {
        const bytes = cuts ? good.subarray(0, at) : Buffer.from(good).fill(byte, at, at + 1)
        try {
          cappedModule(bytes, 16)
        } catch (error: any) {
          expect(error.code).toMatch(/^ERR_SANDBOX/)
        }
      }),
      { numRuns: 1000 },
    )
  })
})

test('memory and tables stop growing at their caps', async () => {
  const grow = (what: string) => `(loop $more (br_if $more (i32.ne (i32.const -1) ${what})))`
  const memory = program(`${grow('(memory.grow (i32.const 1))')} (call $proc_exit (memory.size))`)
  expect((await runProgram(memory)).exitCode).toBe(1024)
  expect((await runProgram(memory, { limits: { memoryBytes: 2 ** 20 } })).exitCode).toBe(16)
  const growTable = grow('(table.grow $t (ref.null func) (i32.const 10000))')
  const table = program(`${growTable} (call $proc_exit (table.size $t))`, '(table $t 0 funcref)')
  expect((await runProgram(table)).exitCode).toBe(MAX_TABLE_ELEMENTS)
  const ownMaximum = `(table $t 0 ${2 * MAX_TABLE_ELEMENTS} funcref)`
  const roomy = program(`${growTable} (call $proc_exit (table.size $t))`, ownMaximum)
  expect((await runProgram(roomy)).exitCode).toBe(MAX_TABLE_ELEMENTS)
})

const SLEEP = `(i64.store (i32.const 24) (i64.const -1))
  (drop (call $poll_oneoff (i32.const 0) (i32.const 64) (i32.const 1) (i32.const 128)))`
const FLOOD = '(loop $more (call $print (i32.const 2) (i32.const 0) (i32.const 999)) (br $more))'

test.each([
  ['spins', SPIN, '', /time limit of 200 ms/],
  ['spins before it starts', '', `(func $early ${SPIN}) (start $early)`, /time limit/],
  ['sleeps', SLEEP, '', /time limit/],
  ['floods', FLOOD, '', /output passed the limit of 1 KiB/],
  ['catches its limit', `(try (do ${FLOOD}) (catch_all)) (call $proc_exit (i32.const 0))`, '', /output passed/],
  ['traps', 'unreachable', '', /crashed: unreachable/],
  ['recurses', '(drop (call $sched_yield)) (call $start)', '', /crashed: Maximum call stack/],
  ['throws', '(throw $e)', '(tag $e)', /nothing caught/],
])('a program that %s is stopped, and the next one runs', async (_, body, more, message) => {
  const timeMs = message.source.includes('time') ? 200 : 60_000
  await expect(runProgram(program(body, more), { limits: { timeMs, outputBytes: 1024 } })).rejects.toThrow(message)
  expect(Buffer.from((await runProgram(cat, { input: Buffer.from('next') })).stdout).toString()).toBe('next')
})

test('each run starts afresh, and runs side by side keep their own input', async () => {
  const counter = program(
    '(i32.store (i32.const 0) (i32.add (i32.load (i32.const 0)) (i32.const 1))) (call $proc_exit (i32.load (i32.const 0)))',
  )
  expect([(await runProgram(counter)).exitCode, (await runProgram(counter)).exitCode]).toEqual([1, 1])
  const inputs = Array.from({ length: 200 }, (_, n) => `${n}`.repeat(n))
  const runs = await Promise.all(inputs.map((input) => runProgram(cat, { input: Buffer.from(input) })))
  expect(runs.map(({ stdout }) => Buffer.from(stdout).toString())).toEqual(inputs)
})

test('programs that sleep do not hold up one that is quick', async () => {
  const done = new AbortController()
  const options = { signal: done.signal, limits: { timeMs: 600_000 } }
  const sleeper = program(SLEEP)
  await sleeper.compiled(64 * 2 ** 20)
  const sleepers = Promise.allSettled([1, 2, 3].map(() => runProgram(sleeper, options)))
  expect((await runProgram(cat)).exitCode).toBe(0)
  done.abort()
  await sleepers
})

test('a run can be cancelled', async () => {
  const options = { signal: AbortSignal.timeout(200), limits: { timeMs: 100_000 } }
  await expect(runProgram(program(SPIN), options)).rejects.toMatchObject({ name: 'TimeoutError' })
})

test.runIf(existsSync('/proc/self/fd'))('no file stays open after a run, however it ends', async () => {
  const dir = tempDir({ file: 'text' })
  const options = { bounds: boundsOf([reading(dir)]), limits: { timeMs: 500 } }
  for (const end of ['', 'unreachable', SPIN]) await runProgram(program(opening(0, 2) + end), options).catch(() => {})
  const held = readdirSync('/proc/self/fd').map((fd) => resolvedLink(`/proc/self/fd/${fd}`))
  expect(held.filter((path) => path.startsWith(dir))).toEqual([])
})

function resolvedLink(path: string): string {
  try {
    return readlinkSync(path)
  } catch {
    return ''
  }
}
