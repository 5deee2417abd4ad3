// A key that has gone looks just like one that was never made. A new one would start a second chain without a word,
// and the salts of the first would be lost for good while a backup still had them.
import { appendFileSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { GloveboxError } from '../errors.ts'
import { textIn } from '../files.ts'
import { type Signer, signerFrom } from '../receipts/receipt.ts'
import { loadSecret } from './secret.ts'

export const keyFileOf = (home: string): string => join(home, 'receipts.key')

/** The public half of each key that the home has had. A fleet's store cannot tell a lost key from a new server's. */
const listOf = (home: string): string => join(home, 'receipts.pub')

const listedKeys = (home: string): string[] => textIn(listOf(home))?.match(/\b[0-9a-f]{64}\b/g) ?? []

function list(home: string, keys: readonly string[]): void {
  const listed = listedKeys(home)
  const lines = [...new Set(keys)].filter((key) => !listed.includes(key)).map((key) => `${key}\n`)
  if (lines.length > 0) appendFileSync(listOf(home), lines.join(''), { mode: 0o600, flush: true })
}

const loadSigner = (home: string): Signer => signerFrom(loadSecret(keyFileOf(home)))

/** The home's public keys, lost ones included. It makes none. */
export const ownKeys = (home: string): string[] => [
  ...new Set([...listedKeys(home), ...(existsSync(keyFileOf(home)) ? [loadSigner(home).key] : [])]),
]

/** `chains` are the keys in a store that no other home writes to. */
function lossIn(home: string, chains: readonly string[]): string | undefined {
  // A key is listed after it is made, and looked for after the list, so a race to be first is harmless.
  const hasHadOne = listedKeys(home).length + chains.length > 0
  if (!existsSync(keyFileOf(home))) return hasHadOne ? 'is missing, but this home has had one' : undefined
  const own = ownKeys(home)
  return chains.every((key) => own.includes(key)) ? undefined : "is not the one that signed this home's receipts"
}

/** The home's key, made only at its first use. */
export function signerOf(home: string, chains: readonly string[] = []): Signer {
  const loss = lossIn(home, chains)
  if (loss) {
    throw new GloveboxError('ERR_HOME', `The key ${keyFileOf(home)} ${loss}.`, {
      hint: 'Restore it from a backup. If it is lost for good, `glovebox audit new-key` starts a new chain.',
    })
  }
  const signer = loadSigner(home)
  list(home, [signer.key])
  return signer
}

/** Goes on without a lost key. The home still trusts what that key signed. */
export function acceptLoss(home: string, chains: readonly string[]): void {
  if (!lossIn(home, chains)) throw new GloveboxError('ERR_USAGE', 'This home has lost no key, so nothing was changed.')
  list(home, [...chains, loadSigner(home).key])
}
