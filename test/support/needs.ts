import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'

export const onPath = (program: string) =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((dir) => join(dir, program))
    .find((file) => existsSync(file))

/**
 * For `describe.skipIf(missing(…))`. Says what was skipped and how to get it.
 * `.ci/run` sets GLOVEBOX_TEST_ALL, under which nothing may be skipped.
 */
export function missing(present: unknown, what: string, howToGet: string): boolean {
  if (present) return false
  if (process.env.GLOVEBOX_TEST_ALL) throw new Error(`These tests need ${what}: ${howToGet}`)
  process.stderr.write(`Skipped: tests that need ${what}. To run them: ${howToGet}\n`)
  return true
}
