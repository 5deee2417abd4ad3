import { sign } from '../../src/tokens/jws.ts'
import type { PrivateKey } from '../../src/tokens/keys.ts'
import type { Claims } from '../../src/tokens/link.ts'
import { leafOf, type Token } from '../../src/tokens/token.ts'

/** The token with its last link's claims edited and signed again, as whoever signed it always can. */
export function forged(token: Token, signer: PrivateKey, edit: (claims: Claims) => void): Token {
  const claims = structuredClone(leafOf(token).claims)
  edit(claims)
  return { ...token, chain: [...token.chain.slice(0, -1), sign('token', claims, signer)] }
}
