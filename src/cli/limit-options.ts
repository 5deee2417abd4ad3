import type { Command } from 'commander'
import type { SomeLimits } from '../sandbox/wasi/limits.ts'
import { LONGEST_TIMER_MS } from '../time.ts'
import { wholeNumber } from './options.ts'

export interface LimitFlags {
  timeMs?: number
  memoryMib?: number
  outputKib?: number
  writeKib?: number
}

export const withLimitFlags = (command: Command): Command =>
  command
    .option(
      '--time-ms <n>',
      'stop a sandboxed program after this long (its default: 5000)',
      wholeNumber(1, LONGEST_TIMER_MS),
    )
    .option('--memory-mib <n>', 'cap its memory (64)', wholeNumber(1, 4096))
    .option('--output-kib <n>', 'cap its output (8192)', wholeNumber(0, 2 ** 40))
    .option('--write-kib <n>', 'cap what it writes to files (65536)', wholeNumber(0, 2 ** 40))

const bytes = (count: number | undefined, unit: number) => (count === undefined ? undefined : count * unit)

export const limitsIn = ({ timeMs, memoryMib, outputKib, writeKib }: LimitFlags): SomeLimits => ({
  timeMs,
  memoryBytes: bytes(memoryMib, 2 ** 20),
  outputBytes: bytes(outputKib, 1024),
  writeBytes: bytes(writeKib, 1024),
})
