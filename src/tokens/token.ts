import { randomUUID } from 'node:crypto'
import { type Allowance, allowanceFor } from './allowance.ts'
import { checkChild, checkRoot, checkTime } from './chain.ts'
import { malformed, sign } from './jws.ts'
import { createKey, type PrivateKey, publicKeyOf, uriOf } from './keys.ts'
import { type Claims, detailsOf, type Link, parseLink, splitToken } from './link.ts'
import { askedIn, layered, type Terms, usage } from './terms.ts'

/** A chain, root first, and the private key of its last holder. The chain alone is no secret, and permits nothing. */
export interface Token {
  chain: string[]
  key?: PrivateKey | undefined
}

const DEFAULT_SECONDS = 3600
const DEFAULT_DEPTH = 3

/** Naming folders replaces both lists, so that asking to read one folder does not also inherit every write. */
function inherited(base: Allowance, given: Allowance): Allowance {
  const { read, write, ...rest } = base
  return layered(given.read || given.write ? rest : base, given)
}

function signed(signer: PrivateKey, terms: Terms, tools: [string, Allowance][], claims: Place): [Link, Token['key']] {
  const { holder = createKey() } = terms
  const text = sign(
    'token',
    {
      ...claims,
      jti: randomUUID(),
      iss: uriOf(signer.x),
      cnf: { jwk: publicKeyOf(holder.x) },
      authorization_details: detailsOf(Object.fromEntries(tools)),
    } satisfies Claims,
    signer,
  )
  return [parseLink(splitToken(text)), 'd' in holder ? (holder as PrivateKey) : undefined]
}

/** A token's place in time and in its chain. */
type Place = Pick<Claims, 'iat' | 'exp' | 'del_depth' | 'del_max_depth' | 'par_hash'>

/** Every proof names its token's last link, which is parsed once. */
const leaves = new WeakMap<Token, Link>()

function withLeaf(token: Token, leaf: Link): Token {
  leaves.set(token, leaf)
  return token
}

/** The first token of a chain. `now` is in milliseconds. */
export function signRoot(issuer: PrivateKey, terms: Terms, now: number): Token {
  const iat = Math.floor(now / 1000)
  const [root, key] = signed(issuer, terms, askedIn(terms, []), {
    iat,
    exp: iat + (terms.seconds ?? DEFAULT_SECONDS),
    del_depth: 0,
    del_max_depth: terms.depth ?? DEFAULT_DEPTH,
  })
  checkRoot(root)
  return withLeaf({ chain: [root.text], key }, root)
}

export function leafOf(token: Token): Link {
  // A caller in plain JavaScript may pass anything.
  const text = Array.isArray(token?.chain) ? token.chain.at(-1) : undefined
  if (typeof text !== 'string') throw malformed('token', 'it has no chain')
  const known = leaves.get(token)
  if (known?.text === text) return known
  const leaf = parseLink(splitToken(text))
  leaves.set(token, leaf)
  return leaf
}

/** A narrower token, signed by the parent's holder. It throws rather than sign one that the guard would refuse. */
export function signChild(token: Token, terms: Terms, now: number): Token {
  const parent = leafOf(token)
  if (token.key?.x !== parent.holder) throw usage("Deriving a token needs the private key of its parent's holder.")
  checkTime({ links: [parent], leaf: parent }, now)
  const tools = askedIn(terms, Object.keys(parent.tools)).map(([name, given]): [string, Allowance] => [
    name,
    inherited(allowanceFor(parent.tools, name) ?? {}, given),
  ])
  const iat = Math.max(Math.floor(now / 1000), parent.claims.iat)
  const depth = parent.claims.del_depth + 1
  const [child, key] = signed(token.key, terms, tools, {
    iat,
    exp: terms.seconds === undefined ? parent.claims.exp : iat + terms.seconds,
    del_depth: depth,
    del_max_depth: terms.depth === undefined ? parent.claims.del_max_depth : depth + terms.depth,
    par_hash: parent.hash,
  })
  checkChild(parent, child)
  return withLeaf({ chain: [...token.chain, child.text], key }, child)
}
