import { existsSync, readFileSync } from 'node:fs'

/** CPU time of these processes and of their children that have ended, from Linux's clock ticks of 10 ms. */
export function cpuMs(pids: (number | undefined)[]): number {
  const files = pids.map((pid) => `/proc/${pid}/stat`).filter((file) => existsSync(file))
  const ticks = files.flatMap((file) => readFileSync(file, 'utf8').split(') ')[1]?.split(' ').slice(11, 15) ?? [])
  return ticks.reduce((sum, count) => sum + Number(count) * 10, 0)
}
