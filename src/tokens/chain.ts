import { LRUCache } from 'lru-cache'
import { GloveboxError } from '../errors.ts'
import { wideningOf } from './allowance.ts'
import { isSignedBy, malformed } from './jws.ts'
import { uriOf } from './keys.ts'
import { type Link, parseLink, splitToken } from './link.ts'
import { isString, listOf } from './shape.ts'

/** A chain whose signatures hold and whose every link narrows the one before. It may have expired or been revoked. */
export interface Chain {
  /** Root first. */
  links: readonly Link[]
  leaf: Link
}

const MOST_DELEGATIONS = 16
const LONGEST_LIFE_S = 90 * 86_400
export const CLOCK_SKEW_S = 30
const LONGEST_CHAIN = 256 * 1024
const CACHED_CHARS = 32 * 1024 * 1024
const KEY_CHARS = 12

export const invalid = (why: string): GloveboxError =>
  new GloveboxError('ERR_TOKEN_INVALID', `The token is not valid: ${why}.`)

export const widens = (how: string): GloveboxError =>
  new GloveboxError('ERR_TOKEN_WIDENS', `The token is wider than its parent: ${how}.`)

export const isChainText = listOf(isString, MOST_DELEGATIONS + 1)

function checkSize(texts: readonly string[]): void {
  if (!isChainText(texts) || texts.length === 0)
    throw malformed('token', `a chain is a list of 1 to ${MOST_DELEGATIONS + 1} tokens`)
  if (texts.reduce((sum, { length }) => sum + length, 0) > LONGEST_CHAIN)
    throw malformed('token', `its chain is over ${LONGEST_CHAIN / 1024} KiB`)
}

export function checkRoot({ claims }: Link): void {
  if (claims.del_depth !== 0 || claims.par_hash !== undefined) throw invalid('its chain does not start at the root')
  if (claims.del_max_depth > MOST_DELEGATIONS) throw invalid(`it allows more than ${MOST_DELEGATIONS} delegations`)
  if (claims.exp - claims.iat > LONGEST_LIFE_S) throw invalid(`it lasts more than ${LONGEST_LIFE_S / 86_400} days`)
}

export function checkChild(parent: Link, child: Link): void {
  const [before, after] = [parent.claims, child.claims]
  const follows = after.par_hash === parent.hash && after.del_depth === before.del_depth + 1
  if (!follows || after.iss !== uriOf(parent.holder)) throw invalid('a link does not follow from the one before it')
  if (after.del_depth > before.del_max_depth) throw widens('the parent allows no further delegation')
  if (after.del_max_depth > before.del_max_depth) throw widens('it allows more delegations')
  if (after.iat < before.iat || after.exp > before.exp) throw widens("it outlasts the parent's lifetime")
  const widening = wideningOf(parent.tools, child.tools)
  if (widening) throw widens(widening)
}

/** Each link lives within its parent's time, so the leaf's time is the chain's. `now` is in milliseconds. */
export function checkTime({ leaf: { claims } }: Chain, now: number): void {
  if (now >= claims.exp * 1000) throw invalid('it has expired')
  if (now < (claims.iat - CLOCK_SKEW_S) * 1000) throw invalid('its time has not begun')
}

/** Some of the leaf's signature, which is quicker to look up than the whole chain. */
const keyOf = (texts: readonly string[]): string => texts.at(-1)?.slice(-KEY_CHARS) ?? ''

/** Verifies chains against the keys that may issue a root. It remembers only what can never change about one. */
export class ChainVerifier {
  /** Public keys, by the name that a root gives its issuer. */
  readonly #issuers: Map<string, string>
  readonly #known = new LRUCache<string, Chain>({
    maxSize: CACHED_CHARS,
    sizeCalculation: ({ links }) => links.reduce((sum, { text }) => sum + text.length, 0),
  })

  constructor(issuers: readonly string[]) {
    this.#issuers = new Map(issuers.map((key) => [uriOf(key), key]))
  }

  verify(texts: readonly string[]): Chain {
    checkSize(texts)
    const key = keyOf(texts)
    const known = this.#known.get(key)
    if (known?.links.length === texts.length && known.links.every(({ text }, at) => text === texts[at])) return known
    const chain = this.#verifyAnew(texts)
    this.#known.set(key, chain)
    return chain
  }

  /** One kind of work at a time: parsing and signature checks, taken in turn, push each other out of the CPU's cache. */
  #verifyAnew(texts: readonly string[]): Chain {
    const signed = texts.map(splitToken)
    const links = signed.map(parseLink)
    const [root, leaf] = [links[0], links.at(-1)] as [Link, Link]
    checkRoot(root)

    const signerOf = (at: number) => (at === 0 ? this.#issuers.get(root.claims.iss) : links[at - 1]?.holder) ?? ''
    const forged = signed.findIndex((jws, at) => !isSignedBy(jws, signerOf(at)))
    if (forged === 0) throw invalid('it was not issued by a key that this guard trusts')
    if (forged > 0) throw invalid("a link was not signed by its parent's holder")
    for (let at = 1; at < links.length; at++) checkChild(links[at - 1] as Link, links[at] as Link)
    return { links, leaf }
  }
}
