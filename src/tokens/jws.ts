import { stringify } from 'safe-stable-stringify'
import { isSigned } from '../ed25519.ts'
import { GloveboxError } from '../errors.ts'
import { type PrivateKey, pairOf } from './keys.ts'

/** A compact JWS, taken apart. Nothing in it is vouched for until `isSignedBy` says so. */
export interface Jws {
  text: string
  /** The header and payload as they were signed. */
  signed: Buffer
  payload: string
  signature: Buffer
}

const encode = (text: string): string => Buffer.from(text).toString('base64url')

/** The one algorithm (RFC 9864), and a type that keeps a proof from passing as a token. No header is ever parsed. */
const headersOf = (typ: string) =>
  [
    { alg: 'Ed25519', typ },
    { typ, alg: 'Ed25519' },
  ].map((header) => encode(JSON.stringify(header)))

const HEADERS = { token: headersOf('aat+jwt'), proof: headersOf('aat-pop+jwt') }

type Kind = keyof typeof HEADERS

export const malformed = (kind: Kind, why: string): GloveboxError =>
  new GloveboxError('ERR_TOKEN_MALFORMED', `The ${kind} is malformed: ${why}.`)

/** JSON with sorted keys, which for parsed JSON is its canonical form (RFC 8785). */
const canonical = (value: unknown): string | undefined => stringify(value)

/** Whatever the order of their keys. That is mostly the same, and the runtime's own writer is the quicker. */
export const isSameJson = (a: unknown, b: unknown): boolean =>
  JSON.stringify(a) === JSON.stringify(b) || canonical(a) === canonical(b)

export function sign(kind: Kind, claims: object, key: PrivateKey): string {
  const signed = `${HEADERS[kind][0]}.${encode(canonical(claims) ?? '')}`
  return `${signed}.${pairOf(key).sign(Buffer.from(signed)).toString('base64url')}`
}

/** Node's decoder skips what is not base64url, so only text that encodes back to itself is taken. */
function decode(kind: Kind, text: string): Buffer {
  const bytes = Buffer.from(text, 'base64url')
  if (bytes.toString('base64url') !== text) throw malformed(kind, 'it is not plain base64url')
  return bytes
}

export function split(kind: Kind, text: string): Jws {
  const first = text.indexOf('.')
  const last = text.indexOf('.', first + 1)
  if (last < 0) throw malformed(kind, 'it is not a compact JWS')
  if (!HEADERS[kind].includes(text.slice(0, first)))
    throw malformed(kind, `its header is not that of an Ed25519 ${kind}`)
  return {
    text,
    signed: Buffer.from(text.slice(0, last), 'latin1'),
    payload: decode(kind, text.slice(first + 1, last)).toString(),
    signature: decode(kind, text.slice(last + 1)),
  }
}

export const isSignedBy = ({ signature, signed }: Jws, publicKey: string): boolean =>
  isSigned(signature, signed, Buffer.from(publicKey, 'base64url'))

/** Only JSON that is written back the same, so that no two parsers can read it differently, as with a repeated key. */
export function claimsIn(kind: Kind, { payload }: Jws): unknown {
  try {
    const claims: unknown = JSON.parse(payload)
    if (JSON.stringify(claims) === payload || canonical(claims) === payload) return claims
  } catch {
    // Refused below, without the parser's words: they quote the input.
  }
  throw malformed(kind, 'its payload is not compact JSON')
}
