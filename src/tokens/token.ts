import { randomUUID } from 'node:crypto'
import { GloveboxError } from '../errors.ts'
import { excerpt } from '../printable.ts'
import { type Allowance, type Allowances, allowanceFor, isArgumentRules, isReach } from './allowance.ts'
import { checkChild, checkRoot, checkTime } from './chain.ts'
import { malformed, sign } from './jws.ts'
import { createKey, isKeyText, type PrivateKey, type PublicKey, publicKeyOf, uriOf } from './keys.ts'
import { type Claims, detailsOf, type Link, parseLink, splitToken } from './link.ts'
import { isCount } from './shape.ts'

/** A chain, root first, and the private key of its last holder. The chain alone is no secret, and permits nothing. */
export interface Token {
  chain: string[]
  key?: PrivateKey | undefined
}

/** What a new token permits. Fields of `Allowance` hold for every tool; what a child leaves out, it inherits. */
export interface Terms extends Allowance {
  /** Names, or each name with what differs for that tool. */
  tools?: readonly string[] | Allowances | undefined
  /** Default: an hour for a root, and what is left of the parent's life for a child. */
  seconds?: number | undefined
  /** How many times more it may be delegated. Default: 3 for a root, and all that is left for a child. */
  depth?: number | undefined
  /** Default: a new key. Give a public key, and the private one never leaves its holder. */
  holder?: PublicKey | PrivateKey | undefined
}

const DEFAULT_SECONDS = 3600
const DEFAULT_DEPTH = 3

const usage = (message: string) => new GloveboxError('ERR_USAGE', message)

/** The JSON that `value` will be signed as: fields that are `undefined` count as left out. */
const asSigned = <T>(value: T): T => JSON.parse(JSON.stringify(value))

/** Naming folders replaces both lists, so that asking to read one folder does not also inherit every write. */
function merged(base: Allowance, given: Allowance): Allowance {
  const { read, write, ...rest } = base
  const untrusted = [...(base.untrusted ?? []), ...(given.untrusted ?? [])]
  return {
    ...(given.read || given.write ? rest : base),
    ...given,
    ...(base.limits && { limits: { ...base.limits, ...given.limits } }),
    ...(untrusted.length > 0 && { untrusted: [...new Set(untrusted)] }),
  }
}

/** What `terms` ask for each tool, checked for form. */
function askedIn(
  { tools, seconds, depth, holder, ...shared }: Terms,
  otherwise: readonly string[],
): [string, Allowance][] {
  const names = tools ?? otherwise
  const named = Array.isArray(names) ? names.map((name) => [String(name), {}] as const) : Object.entries(names)
  if (named.length === 0) throw usage('A token needs at least one tool.')
  return named.map(([name, own]) => {
    const allowance: Allowance = asSigned({ ...shared, ...asSigned(own) })
    const { args = {}, ...reach } = allowance
    if (!isArgumentRules(args)) throw usage(`The rules for the arguments of ${excerpt(name)} are not valid.`)
    const wrong = Object.entries(reach).find(([field, value]) => !isReach({ [field]: value }))
    if (wrong) throw usage(`The term "${excerpt(wrong[0])}" of ${excerpt(name)} is unknown or not valid.`)
    return [name, allowance.whenTainted ? { cleanOnly: true, ...allowance } : allowance]
  })
}

function signed(signer: PrivateKey, terms: Terms, tools: [string, Allowance][], claims: Place): [Link, Token['key']] {
  const { seconds = 1, depth = 0, holder = createKey() } = terms
  if (!isCount(seconds) || seconds === 0) throw usage("A token's lifetime is a whole number of seconds, 1 or more.")
  if (!isCount(depth)) throw usage("A token's depth is a whole number.")
  if (!isKeyText(holder.x)) throw usage('The holder is not an Ed25519 key.')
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
    merged(allowanceFor(parent.tools, name) ?? {}, given),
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
