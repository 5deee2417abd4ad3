// Arguments, environment, clocks, chance and the end. And sockets, of which there are none.
import { randomFillSync } from 'node:crypto'
import { Exit, fail } from '../abi.ts'
import type { Calls, Guest } from '../guest.ts'

/** Coarse, to make cache timing harder to measure. */
const TICK_NS = 10_000n
const REALTIME = 0
const LAST_CLOCK = 3
const RANDOM_STEP = 1 << 20

/** The monotonic and CPU clocks count from the program's start, and so say nothing of the host's uptime. */
export function timeOn(clock: number, { startedAt }: Guest): bigint {
  if (clock > LAST_CLOCK) fail('EINVAL')
  if (clock === REALTIME) return BigInt(Date.now()) * 1_000_000n
  // Never 0, which Go's runtime takes for a broken clock.
  return ((process.hrtime.bigint() - startedAt) / TICK_NS + 1n) * TICK_NS
}

function noSocket({ descriptors }: Guest, fd: number): void {
  descriptors.get(fd)
  fail('ENOTSOCK')
}

export const PROCESS_CALLS = {
  args_sizes_get({ memory, job }, countAt, sizeAt) {
    memory.setU32(countAt, job.argv.length)
    memory.setU32(
      sizeAt,
      job.argv.reduce((sum, word) => sum + Buffer.byteLength(word) + 1, 0),
    )
  },

  args_get({ memory, job }, pointersAt, textAt) {
    let at = textAt
    for (const [index, word] of job.argv.entries()) {
      const length = memory.bytes(at, Buffer.byteLength(word) + 1).write(`${word}\0`)
      memory.setU32(pointersAt + 4 * index, at)
      at += length
    }
  },

  environ_sizes_get({ memory }, countAt, sizeAt) {
    memory.setU32(countAt, 0)
    memory.setU32(sizeAt, 0)
  },

  environ_get() {},

  clock_res_get({ memory }, clock, resultAt) {
    if (clock > LAST_CLOCK) fail('EINVAL')
    memory.setU64(resultAt, clock === REALTIME ? 1_000_000n : TICK_NS)
  },

  clock_time_get: (guest, clock, _precision, resultAt) => guest.memory.setU64(resultAt, timeOn(clock, guest)),

  random_get({ memory }, address, length) {
    const bytes = memory.bytes(address, length)
    // In steps, since a worker cannot be stopped inside one native call.
    for (let at = 0; at < length; at += RANDOM_STEP) randomFillSync(bytes.subarray(at, at + RANDOM_STEP))
  },

  sched_yield() {},

  proc_exit(_guest, code) {
    throw new Exit(code)
  },

  proc_raise: () => fail('ENOSYS'),
  sock_accept: noSocket,
  sock_recv: noSocket,
  sock_send: noSocket,
  sock_shutdown: noSocket,
} satisfies Calls
