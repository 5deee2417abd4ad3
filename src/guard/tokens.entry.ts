// `glovebox/tokens`: what a token's holder does, with no guard at hand. Issuing and revoking are the operator's.
export type { Allowance, TokenLimits } from '../tokens/allowance.ts'
export type { ArgumentRules } from '../tokens/arguments.ts'
export type { Constraint } from '../tokens/constraint.ts'
export { createKey, type PrivateKey, type PublicKey } from '../tokens/keys.ts'
export { prove } from '../tokens/proof.ts'
export type { Terms, Token } from '../tokens/token.ts'
export { loadToken, saveToken } from './token-file.ts'
export { deriveToken } from './token-terms.ts'
