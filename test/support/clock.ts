import { onTestFinished, vi } from 'vitest'

/** Makes this process's wall clock jump, until the test ends. */
export function travel(hours: number) {
  const now = Date.now() + hours * 3_600_000
  vi.useFakeTimers({ toFake: ['Date'] }).setSystemTime(now)
  onTestFinished(() => void vi.useRealTimers())
}
