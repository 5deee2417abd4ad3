import { join } from 'node:path'
import type { Config } from '../config/schema.ts'
import { GloveboxError } from '../errors.ts'
import { loadSecret } from '../store/secret.ts'
import type { Store } from '../store/store.ts'
import { type Chain, ChainVerifier, checkTime, invalid } from '../tokens/chain.ts'
import { keyFrom, type PrivateKey } from '../tokens/keys.ts'
import type { Terms } from '../tokens/terms.ts'
import { leafOf, signRoot, type Token } from '../tokens/token.ts'

const ISSUED = 'issued/'
const REVOKED = 'revoked/'

/** What tokens need beyond pure checks: the home's issuing key, and the record of revocations. */
export class Authority {
  readonly #home: string
  readonly #store: Store
  readonly #otherIssuers: readonly string[]
  #key: PrivateKey | undefined
  #verifier: ChainVerifier | undefined

  constructor({ home, store, config }: { home: string; store: Store; config: Config }) {
    this.#home = home
    this.#store = store
    this.#otherIssuers = config.tokens?.issuers ?? []
  }

  /** Made at its first use, so a home that never sees a token has no such key. */
  get key(): PrivateKey {
    this.#key ??= keyFrom(loadSecret(join(this.#home, 'tokens.key')))
    return this.#key
  }

  async issue(terms: Terms): Promise<Token> {
    const at = Date.now()
    const token = signRoot(this.key, terms, at)
    const { id, holder, text } = leafOf(token)
    await this.#store.append({ stream: ISSUED + id, seq: 1, at, body: '' }, [
      { action: 'approval', facts: { token: id, holder }, content: text },
    ])
    return token
  }

  /** The chain, if a trusted key issued it and every link narrows. It may have expired or been revoked. */
  chainOf({ chain }: Token): Chain {
    this.#verifier ??= new ChainVerifier([this.key.x, ...this.#otherIssuers])
    return this.#verifier.verify(chain)
  }

  /** Throws unless the chain holds at this moment. The store is asked every time, so no cache outlives a revocation. */
  async checkStanding(chain: Chain): Promise<void> {
    checkTime(chain, Date.now())
    const revocations = await Promise.all(chain.links.map(({ id }) => this.#store.read(REVOKED + id, 0)))
    if (revocations.some((entries) => entries.length > 0)) throw invalid('it has been revoked')
  }

  /** Ends a token and all that were or will be derived from it. A second time changes nothing. */
  async revoke(id: string, reason = ''): Promise<void> {
    if (!/^[\da-f]{32}$/.test(id)) {
      throw new GloveboxError('ERR_USAGE', "A token's id is 32 hexadecimal digits.", {
        hint: '`glovebox token verify FILE` shows the id of each link, and so does `glovebox audit log`.',
      })
    }
    await this.#store.append({ stream: REVOKED + id, seq: 1, at: Date.now(), body: '' }, [
      { action: 'revocation', facts: { token: id }, content: reason },
    ])
  }
}
