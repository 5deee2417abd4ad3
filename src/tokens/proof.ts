import { randomUUID } from 'node:crypto'
import type { ToolCall } from '../effects/call.ts'
import { GloveboxError } from '../errors.ts'
import { aString, objectWith } from '../usage.ts'
import { fullName } from './allowance.ts'
import { type Chain, CLOCK_SKEW_S } from './chain.ts'
import { claimsIn, isSameJson, isSignedBy, malformed, sign, split } from './jws.ts'
import type { Link } from './link.ts'
import { isAnything, isCount, isString, matching, shape } from './shape.ts'
import { leafOf, type Token } from './token.ts'

/** Whom a proof is for and what it is of. It holds for no other session, tool or arguments. */
export interface Subject {
  session: string
  call: ToolCall
}

export interface SpentProof {
  id: string
  /** When it stops being accepted anyway, in milliseconds. */
  endsAt: number
}

interface ProofClaims {
  jti: string
  iat: number
  aat_id: string
  aat_hash: string
  aat_aud: string
  aat_tool: string
  hta: unknown
}

/** What `admit` is proved as. No token needs to name it, and so its proof cannot be spent on a call. */
export const ADMIT: ToolCall = { tool: 'urn:glovebox:admit' }

const isProofClaims = shape({
  jti: matching(/^[\w-]{1,100}$/),
  iat: isCount,
  hta: isAnything,
  aat_id: isString,
  aat_hash: isString,
  aat_aud: isString,
  aat_tool: isString,
})

const boundTo = (leaf: Link, { session, call }: Subject) => ({
  aat_id: leaf.claims.jti,
  aat_hash: leaf.hash,
  aat_aud: `urn:glovebox:session:${session}`,
  aat_tool: fullName(call),
})

const aSubject = objectWith({ session: aString, call: objectWith({ tool: aString }, 'tool') }, 'session', 'call')

/** Shows that the token's holder makes this call, now. Nothing if the token came without its key. */
export function prove(token: Token, subject: Subject, now = Date.now()): string | undefined {
  const leaf = leafOf(token)
  aSubject(subject, 'subject')
  if (!token.key) return undefined
  const hta: unknown = JSON.parse(JSON.stringify(subject.call.args) ?? '{}')
  const claims: ProofClaims = { hta, jti: randomUUID(), iat: Math.floor(now / 1000), ...boundTo(leaf, subject) }
  return sign('proof', claims, token.key)
}

const refused = (why: string) => new GloveboxError('ERR_TOKEN_INVALID', `The token's proof is not valid: ${why}.`)

/** Checks all but that the proof is new, and gives what the caller must remember in order to tell that. */
export function checkProof({ leaf }: Chain, proof: string | undefined, subject: Subject, now: number): SpentProof {
  if (typeof proof !== 'string') throw refused('the call has none')
  const jws = split('proof', proof)
  if (!isSignedBy(jws, leaf.holder)) throw refused("it was not signed by the token's holder")
  const found = claimsIn('proof', jws)
  if (!isProofClaims(found)) throw malformed('proof', 'a claim is missing, unknown or not valid')
  const claims = found as ProofClaims
  const wanted = boundTo(leaf, subject)
  if (claims.aat_id !== wanted.aat_id || claims.aat_hash !== wanted.aat_hash) throw refused('it is for another token')
  if (claims.aat_aud !== wanted.aat_aud) throw refused('it is for another session')
  const { args = {} } = subject.call
  if (claims.aat_tool !== wanted.aat_tool || !isSameJson(claims.hta, args)) throw refused('it is for another call')
  if (Math.abs(now / 1000 - claims.iat) > CLOCK_SKEW_S) throw refused(`it is over ${CLOCK_SKEW_S} seconds from now`)
  return { id: claims.jti, endsAt: (claims.iat + CLOCK_SKEW_S) * 1000 }
}
