import { closeSync, fsyncSync, openSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import { tempDir } from '../test/support/temp.ts'

/** The mean cost of one synced write in the temporary folder: the floor under every durable call. */
export function fsyncMs(): number {
  const file = openSync(join(tempDir(), 'probe'), 'w')
  const started = performance.now()
  for (let i = 0; i < 200; i++) {
    writeSync(file, 'x')
    fsyncSync(file)
  }
  closeSync(file)
  return (performance.now() - started) / 200
}
