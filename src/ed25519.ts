// libsodium and not node:crypto: it is twice as fast, and it refuses keys of small order, under which
// Node 20 and 22 accept a signature that anyone can make.
import { sodium } from './sodium.ts'

export interface KeyPair {
  publicKey: Buffer
  sign(message: Buffer): Buffer
}

/** The key pair that 32 secret bytes stand for. */
export function keyPairOf(seed: Buffer): KeyPair {
  const publicKey = Buffer.alloc(sodium.crypto_sign_PUBLICKEYBYTES)
  const secretKey = Buffer.alloc(sodium.crypto_sign_SECRETKEYBYTES)
  sodium.crypto_sign_seed_keypair(publicKey, secretKey, seed)
  return {
    publicKey,
    sign(message) {
      const signature = Buffer.allocUnsafe(sodium.crypto_sign_BYTES)
      sodium.crypto_sign_detached(signature, message, secretKey)
      return signature
    },
  }
}

export const isSigned = (signature: Buffer, message: Buffer, publicKey: Buffer): boolean =>
  signature.length === sodium.crypto_sign_BYTES &&
  publicKey.length === sodium.crypto_sign_PUBLICKEYBYTES &&
  sodium.crypto_sign_verify_detached(signature, message, publicKey)
