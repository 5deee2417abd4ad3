import { createHmac, hash } from 'node:crypto'
import { asciiJson } from '../ascii-json.ts'
import { isSigned, keyPairOf } from '../ed25519.ts'
import { sodium } from '../sodium.ts'

export type Facts = Record<string, string | number | boolean | readonly string[]>

/** One line of the record, without its signature. Keys, hashes and signatures are lower-case hex. */
export interface Receipt {
  v: 1
  /** The Ed25519 public key, which also names the chain. */
  key: string
  /** Counts from 1 in each chain, with no gaps. */
  seq: number
  at: number
  /** The SHA-256 of the whole line before. */
  prev: string
  action: string
  session?: string | undefined
  facts: Facts
  digest?: string | undefined
}

/** The `prev` of a receipt that follows none. */
export const NO_HASH = '0'.repeat(64)

/** Stands in for the start of a chain, up to its own `seq`. `facts.hash` is the hash of the last line removed. */
export const PRUNED = 'pruned'
/** `facts.heads` are the heads of the other chains in the same store, so that none can vanish unnoticed. */
export const WITNESS = 'witness'

/** No other message that Glovebox signs starts like this, so a signature cannot be carried over. */
const LABEL = 'glovebox receipt v1\n'
const SALT_CONTEXT = Buffer.from('receipts')
const START = /^\{"v":1,"key":"[0-9a-f]{64}","seq":[1-9]\d{0,14},"at":-?\d{1,16},"prev":"[0-9a-f]{64}","action":"/
const END = /^,"sig":"([0-9a-f]{128})"\}$/
const END_LENGTH = ',"sig":""}'.length + 128

export const hashOf = (text: string): string => hash('sha256', text)

/** The receipt on a line, if the line has the form of one. It says nothing of the signature. */
export function parseReceipt(line: string): Receipt | undefined {
  if (!START.test(line)) return undefined
  try {
    const receipt: Receipt = JSON.parse(line)
    return typeof receipt.facts === 'object' && receipt.facts !== null ? receipt : undefined
  } catch {
    return undefined
  }
}

/** The signature covers the line's own bytes, so that no second spelling of a receipt verifies. */
export function isSignedBy(key: string, line: string): boolean {
  const signature = END.exec(line.slice(-END_LENGTH))?.[1]
  if (signature === undefined) return false
  const message = Buffer.from(`${LABEL}${line.slice(0, -END_LENGTH)}}`)
  return isSigned(Buffer.from(signature, 'hex'), message, Buffer.from(key, 'hex'))
}

export interface Signer {
  readonly key: string
  /** The secret salt of one receipt's digest. Showing it proves that receipt's content, and no other's. */
  salt(seq: number): string
  /** The signed line. Of the content it holds only a digest, which confirms no guess without the salt. */
  sign(receipt: Omit<Receipt, 'v' | 'key' | 'digest'> & { contentHash?: string | undefined }): string
}

export function signerFrom(secret: Uint8Array): Signer {
  const derive = (purpose: string) => createHmac('sha256', secret).update(purpose).digest()
  const pair = keyPairOf(derive('signing key'))
  const key = pair.publicKey.toString('hex')
  const saltKey = derive('salts')

  function salt(seq: number): string {
    const bytes = Buffer.allocUnsafe(32)
    sodium.crypto_kdf_derive_from_key(bytes, seq, SALT_CONTEXT, saltKey)
    return bytes.toString('hex')
  }

  return {
    key,
    salt,
    sign({ seq, at, prev, action, session, facts, contentHash }) {
      const digest = contentHash === undefined ? undefined : hashOf(salt(seq) + contentHash)
      const unsigned = asciiJson({ v: 1, key, seq, at, prev, action, session, facts, digest } satisfies Receipt)
      const signature = pair.sign(Buffer.from(LABEL + unsigned))
      return `${unsigned.slice(0, -1)},"sig":"${signature.toString('hex')}"}`
    },
  }
}
