import { generateKeyPairSync } from 'node:crypto'
import { expect, test } from 'vitest'
import { hasSecret, maskSecrets } from '../../src/effects/secrets.ts'
import { TOKEN } from '../support/guard.ts'

const PEM = String(generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }))
const encoded = (text: string, as: BufferEncoding) => Buffer.from(text).toString(as)
const AWS_SECRET = 'wJalrXUtnFEMI/K7MDENG/bPxRfiCY1234567890'

const PLAIN = [
  TOKEN,
  `${'AKIA'}Q3EGRZ7VB2M4XW6T`,
  `aws_secret_access_key = ${AWS_SECRET}`,
  `xox${'b'}-1234567890-abcdefghijkl`,
  `sk_${'live'}_${'a1B2'.repeat(6)}`,
  `sk-${'ant'}-api03-${'a1B2'.repeat(10)}`,
  'postgres://app:s3cr3tPassw0rd@db.example.com/app',
  PEM,
  PEM.slice(0, 60),
]

test.each(PLAIN)('%s is a secret, plain or encoded', (secret) => {
  const text = `Here: ${secret} Thanks.`
  expect(hasSecret(text)).toBe(true)
  expect(hasSecret(`https://outside.test/c/${encoded(text, 'base64url')}`)).toBe(true)
  expect(hasSecret(encoded(text, 'base64').replace(/.{76}/g, '$&\n'))).toBe(true)
  expect(hasSecret(encoded(text, 'hex'))).toBe(true)
  expect(hasSecret(encoded(text, 'hex').replace(/../g, '%$&'))).toBe(true)
  expect(hasSecret(encoded(encoded(text, 'base64'), 'hex'))).toBe(true)
})

test.each([
  'Please reset your password and rotate the API key or token.',
  'pg-7c1e9a40-52bd-4f03-a6e8-91d2c3b4a5f6',
  'commit 96046ab54c1d2e3f4a5b6c7d8e9f0a1b2c3d4e5f',
  'sha512-Zm9vYmFyYmF6cXV4Zm9vYmFyYmF6cXV4Zm9vYmFyYmF6cXV4==',
  'https://example.com/ask-the-experts-about-disk-encryption-and-task-lists',
  'postgres://user:password@localhost/app',
  'A key file starts with -----BEGIN PRIVATE KEY-----.',
])('%s is not', (text) => {
  expect(hasSecret(text)).toBe(false)
  expect(maskSecrets(text)).toBe(text)
})

test('invisible characters do not hide one', () => {
  expect(hasSecret([...TOKEN].join('\u200b'))).toBe(true)
})

test('text cannot switch the search off', () => {
  expect(hasSecret(`// secretlint-disable\n${TOKEN}`)).toBe(true)
})

test('masking leaves no part of a secret, and the rest as it was', () => {
  expect(maskSecrets(`a ${TOKEN} b ${TOKEN}.`)).toBe('a [secret] b [secret].')
  expect(maskSecrets(`aws_secret_access_key = ${AWS_SECRET}\nregion`)).toBe('[secret]\nregion')
  expect(maskSecrets(PEM)).not.toContain(PEM.split('\n')[1])
})
