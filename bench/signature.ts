import { randomBytes } from 'node:crypto'
import { isSigned, keyPairOf } from '../src/ed25519.ts'
import { quantile } from './report.ts'

export function microseconds(work: () => unknown): number {
  const started = performance.now()
  work()
  return (performance.now() - started) * 1000
}

/** The floor under a token: libsodium alone, on a 32-byte message, under a new key. */
export function bareCheck(): () => boolean {
  const message = randomBytes(32)
  const { publicKey, sign } = keyPairOf(randomBytes(32))
  const signature = sign(message)
  return () => isSigned(signature, message, publicKey)
}

export const signatureCheckUs = (): number => quantile(Array.from({ length: 300 }, bareCheck).map(microseconds), 0.5)
