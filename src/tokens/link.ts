import { hash } from 'node:crypto'
import { own } from '../json.ts'
import { type Allowance, type Allowances, bareName, isArgumentRules, isReach } from './allowance.ts'
import type { ArgumentRules } from './arguments.ts'
import { claimsIn, type Jws, malformed, split } from './jws.ts'
import { isPublicKey, type PublicKey } from './keys.ts'
import { is, isCount, isString, recordOf, shape } from './shape.ts'

/** A token's payload, after draft-niyikiza-oauth-attenuating-agent-tokens-02. Times are in seconds. */
export interface Claims {
  jti: string
  iss: string
  iat: number
  exp: number
  cnf: { jwk: PublicKey }
  del_depth: number
  del_max_depth: number
  par_hash?: string | undefined
  authorization_details: [
    { type: 'attenuating_agent_token'; tools: Record<string, ArgumentRules> },
    { type: 'glovebox'; tools: Record<string, Omit<Allowance, 'args'>> }?,
  ]
}

/** One token of a chain, parsed. */
export interface Link {
  text: string
  claims: Claims
  /** Of what was signed. A child and a proof name the token by it. */
  hash: string
  /** What revokes it. It comes from the hash, since a holder could give its `jti` the value of someone else's. */
  id: string
  /** The holder's public key. */
  holder: string
  tools: Allowances
}

const LONGEST_TOKEN = 64 * 1024

const isArgumentsEntry = shape({ type: is('attenuating_agent_token'), tools: recordOf(isArgumentRules) })
const isReachEntry = shape({ type: is('glovebox'), tools: recordOf(isReach) })

const isClaims = shape(
  {
    jti: isString,
    iss: isString,
    iat: isCount,
    exp: isCount,
    cnf: shape({ jwk: isPublicKey }),
    del_depth: isCount,
    del_max_depth: isCount,
    authorization_details: (entries) =>
      Array.isArray(entries) &&
      isArgumentsEntry(entries[0]) &&
      (entries.length === 1 || (entries.length === 2 && isReachEntry(entries[1]))),
  },
  { par_hash: isString },
)

export function detailsOf(tools: Allowances): Claims['authorization_details'] {
  const entries = Object.entries(tools)
  return [
    {
      type: 'attenuating_agent_token',
      tools: Object.fromEntries(entries.map(([name, { args = {} }]) => [name, args])),
    },
    { type: 'glovebox', tools: Object.fromEntries(entries.map(([name, { args, ...reach }]) => [name, reach])) },
  ]
}

function toolsIn([{ tools }, reach]: Claims['authorization_details']): Allowances {
  const entries = Object.keys(tools).map((name) => {
    const bare = bareName(name)
    // A child could keep the looser of the two and drop the other.
    if (bare !== undefined && bare !== name && Object.hasOwn(tools, bare))
      throw malformed('token', 'it names a tool both with and without its server')
    return [name, { args: tools[name], ...own(reach?.tools, name) }]
  })
  return Object.fromEntries(entries)
}

export function splitToken(text: string): Jws {
  if (text.length > LONGEST_TOKEN) throw malformed('token', `it is over ${LONGEST_TOKEN / 1024} KiB`)
  return split('token', text)
}

/** Checks a token's form, and nothing about who signed it. */
export function parseLink(jws: Jws): Link {
  const found = claimsIn('token', jws)
  if (!isClaims(found)) throw malformed('token', 'a claim is missing, unknown or not valid')
  const claims = found as Claims
  const digest = hash('sha256', jws.signed, 'base64url')
  return {
    text: jws.text,
    claims,
    hash: digest,
    id: Buffer.from(digest, 'base64url').toString('hex', 0, 16),
    holder: claims.cnf.jwk.x,
    tools: toolsIn(claims.authorization_details),
  }
}
