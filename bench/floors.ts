// What no guard can go below: a synced write, and a signature check.
import { randomBytes } from 'node:crypto'
import { fsyncSync, mkdtempSync, openSync, rmSync, writeSync } from 'node:fs'
import { availableParallelism, cpus, loadavg, tmpdir } from 'node:os'
import { join } from 'node:path'
import { isSigned, keyPairOf } from '../src/ed25519.ts'
import { inTurns } from './measure.ts'

let probe: number | undefined

/** One synced write in the temporary folder, to a file that has no name and so is never left behind. */
export function syncedWrite(): void {
  if (probe === undefined) {
    const folder = mkdtempSync(join(tmpdir(), 'glovebox-probe-'))
    probe = openSync(join(folder, 'probe'), 'w')
    rmSync(folder, { recursive: true })
  }
  writeSync(probe, 'x')
  fsyncSync(probe)
}

/** libsodium alone, on a 32-byte message, under a new key. */
export function bareCheck(): () => boolean {
  const message = randomBytes(32)
  const { publicKey, sign } = keyPairOf(randomBytes(32))
  const signature = sign(message)
  return () => isSigned(signature, message, publicKey)
}

/** What a reader needs in order to compare one run with another. */
export async function machine(): Promise<string> {
  const { sync, check } = await inTurns({ sync: syncedWrite, check: bareCheck() }, { ms: 200 })
  return (
    `${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}, load ${loadavg()[0]?.toFixed(1)}. ` +
    `A synced write takes ${sync.toFixed(2)} ms, and an Ed25519 check ${(check * 1000).toFixed(0)} µs.`
  )
}
