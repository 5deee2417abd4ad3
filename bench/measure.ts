// How every benchmark takes its times.
import { existsSync, readFileSync } from 'node:fs'

export const quantile = (values: readonly number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.round((values.length - 1) * share)] ?? Number.NaN

export const median = (values: readonly number[]): number => quantile(values, 0.5)

/** Milliseconds by the clock. Work that gives no promise is not awaited, since that alone costs a microsecond. */
export async function wallMs(work: () => unknown): Promise<number> {
  const started = performance.now()
  const result = work()
  if (result instanceof Promise) await result
  return performance.now() - started
}

/** CPU time of these processes and of their children that have ended, from Linux's clock ticks of 10 ms. */
export function cpuMs(pids: (number | undefined)[]): number {
  const files = pids.map((pid) => `/proc/${pid}/stat`).filter((file) => existsSync(file))
  const ticks = files.flatMap((file) => readFileSync(file, 'utf8').split(') ')[1]?.split(' ').slice(11, 15) ?? [])
  return ticks.reduce((sum, count) => sum + Number(count) * 10, 0)
}

/** A process's resident memory now and at its highest, in MB, as Linux counts them. */
export function memoryOf(pid: number | undefined): { now: number; peak: number } {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8')
  const megabytes = (field: string) => (Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1]) * 1024) / 1e6
  return { now: megabytes('VmRSS'), peak: megabytes('VmHWM') }
}

export interface Rounds<Input> {
  /** Rounds go on until this much time has passed. Default: half a second. */
  ms?: number
  /** And until there have been this many. Default: 4. */
  least?: number
  /** Makes one round's input, off the clock. */
  input?(round: number): Input | Promise<Input>
}

/**
 * The median milliseconds of each contender. They take turns on one input a round, so that a busy moment slows them
 * all. The first half of the rounds only warms the compiler.
 */
export async function inTurns<Name extends string, Input = never>(
  contenders: Record<Name, (input: Input) => unknown>,
  { ms = 500, least = 4, input }: Rounds<Input> = {},
): Promise<Record<Name, number>> {
  const runs = Object.entries<(input: Input) => unknown>(contenders).map(([name, run]) => ({
    name,
    run,
    times: [] as number[],
  }))
  const deadline = performance.now() + ms
  for (let round = 0; round < least || performance.now() < deadline; round++) {
    const given = (await input?.(round)) as Input
    for (const { run, times } of runs) times.push(await wallMs(() => run(given)))
  }
  const medians = runs.map(({ name, times }) => [name, median(times.slice(times.length >> 1))])
  return Object.fromEntries(medians)
}
