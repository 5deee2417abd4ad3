import { hash, randomBytes } from 'node:crypto'
import { type KeyPair, keyPairOf } from '../ed25519.ts'
import { GloveboxError } from '../errors.ts'
import { is, matching, shape } from './shape.ts'

/** An Ed25519 key as a JSON Web Key (RFC 8037). `x` is the public key. */
export interface PublicKey {
  kty: 'OKP'
  crv: 'Ed25519'
  x: string
}

export interface PrivateKey extends PublicKey {
  d: string
}

/** 32 bytes in their one base64url spelling. A second spelling would give a tainted holder a second, clean name. */
export const isKeyText = matching(/^[\w-]{42}[AEIMQUYcgkosw048]$/)

const PUBLIC_FIELDS = { kty: is('OKP'), crv: is('Ed25519'), x: isKeyText }
export const isPublicKey = shape(PUBLIC_FIELDS)
export const isPrivateKey = shape({ ...PUBLIC_FIELDS, d: isKeyText })

export const publicKeyOf = (x: string): PublicKey => ({ kty: 'OKP', crv: 'Ed25519', x })

const pairs = new WeakMap<PrivateKey, KeyPair>()

export function keyFrom(seed: Buffer): PrivateKey {
  const pair = keyPairOf(seed)
  const key = { ...publicKeyOf(pair.publicKey.toString('base64url')), d: seed.toString('base64url') }
  pairs.set(key, pair)
  return key
}

/** A new key for a token's holder. */
export const createKey = (): PrivateKey => keyFrom(randomBytes(32))

export function pairOf(key: PrivateKey): KeyPair {
  const known = pairs.get(key)
  if (known) return known
  const pair = isKeyText(key.d) ? keyPairOf(Buffer.from(key.d, 'base64url')) : undefined
  if (!pair || pair.publicKey.toString('base64url') !== key.x)
    throw new GloveboxError('ERR_TOKEN_MALFORMED', "The token's private key is damaged.")
  pairs.set(key, pair)
  return pair
}

/** How a token names its issuer: the key's thumbprint (RFC 7638) as a URI (RFC 9278). */
export const uriOf = (x: string): string =>
  `urn:ietf:params:oauth:jwk-thumbprint:sha-256:${hash('sha256', `{"crv":"Ed25519","kty":"OKP","x":"${x}"}`, 'base64url')}`
