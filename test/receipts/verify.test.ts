import { createPublicKey, verify as verifySignature } from 'node:crypto'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { formatHeads, parseHeads } from '../../src/receipts/head.ts'
import { hashOf, NO_HASH, PRUNED, type Signer, signerFrom } from '../../src/receipts/receipt.ts'
import { type Expectations, verifyReceipts } from '../../src/receipts/verify.ts'

const ours = signerFrom(Buffer.alloc(32, 1))
const theirs = signerFrom(Buffer.alloc(32, 2))

/** `lines` continued up to `length`, each new one linked to the one before. */
function chain(length: number, signer: Signer = ours, start: string[] = [], outcome = 'deny') {
  const lines = [...start]
  while (lines.length < length) {
    const prev = lines.length > 0 ? hashOf(lines.at(-1)!) : NO_HASH
    lines.push(signer.sign({ seq: lines.length + 1, at: 1, prev, action: 'decision', facts: { outcome, tool: 'é' } }))
  }
  return lines
}

const LOG = chain(12)
const check = (lines: string[], expected: Partial<Expectations> = {}) =>
  verifyReceipts([lines], { keys: [ours.key], ...expected })
const headOf = (lines: string[]) => ({ key: ours.key, seq: lines.length, hash: hashOf(lines.at(-1)!) })
const anyIndex = fc.nat(LOG.length - 1)

test('a whole log verifies', async () => {
  expect(await check(LOG)).toEqual({ ok: true, receipts: 12, heads: [headOf(LOG)], pruned: [] })
})

test('a head must match in every digit', async () => {
  for (const head of [headOf(LOG.slice(0, 5)), headOf(LOG)]) {
    const hash = head.hash.slice(0, -1) + (head.hash.endsWith('0') ? '1' : '0')
    expect(await check(LOG, { heads: [{ ...head, hash }] })).toMatchObject({ code: 'rolled-back' })
  }
})

test('the documented format verifies with another Ed25519 library', () => {
  const { key, sig } = JSON.parse(LOG[0]!)
  const jwk = { kty: 'OKP', crv: 'Ed25519', x: Buffer.from(key, 'hex').toString('base64url') }
  const message = Buffer.from(`glovebox receipt v1\n${LOG[0]!.replace(`,"sig":"${sig}"`, '')}`)
  expect(verifySignature(null, message, createPublicKey({ key: jwk, format: 'jwk' }), Buffer.from(sig, 'hex'))).toBe(
    true,
  )
})

test('any edit of any character is named by its line, with the key given or not', () =>
  fc.assert(
    fc.asyncProperty(
      anyIndex,
      fc.nat(),
      fc.constantFrom('', '0', 'a', 'A', ' ', '"', '00'),
      async (index, at, text) => {
        const line = LOG[index]!
        const edited = line.slice(0, at % line.length) + text + line.slice((at % line.length) + 1)
        fc.pre(edited !== line)
        for (const keys of [[ours.key], []]) {
          expect(await check(LOG.with(index, edited), { keys })).toMatchObject({ ok: false, line: index + 1 })
        }
      },
    ),
    { numRuns: 500 },
  ))

test('a removed, repeated or moved line is named', async () => {
  for (let index = 0; index < LOG.length - 1; index++) {
    const fault = { ok: false, code: 'out-of-order', line: index + 1 }
    expect(await check(LOG.toSpliced(index, 1))).toMatchObject(fault)
    expect(await check(LOG.with(index, LOG.at(-1)!).with(-1, LOG[index]!))).toMatchObject(fault)
    expect(await check(LOG.toSpliced(index, 0, LOG[index]!))).toMatchObject({ ...fault, line: index + 2 })
  }
})

test.each([0, 5, 11])('a log signed again from index %i on is named there', async (index) => {
  expect(await check(chain(12, theirs, LOG.slice(0, index)))).toMatchObject({ code: 'other-key', line: index + 1 })
})

test.each([0, 999, 1000, 1500, 2099])(
  'an edit at index %i is named even if every later hash is mended',
  async (index) => {
    const lines = chain(2100)
    lines[index] = lines[index]!.replace('deny', 'allow')
    for (let i = index + 1; i < lines.length; i++) {
      lines[i] = lines[i]!.replace(/"prev":"\w+"/, `"prev":"${hashOf(lines[i - 1]!)}"`)
    }
    expect(await check(lines)).toMatchObject({ code: 'edited', line: index + 1 })
  },
)

test("a line from a fork of the chain, signed with the chain's own key, breaks the link", async () => {
  const fork = chain(6, ours, LOG.slice(0, 5), 'allow')
  expect(await check([...fork, ...LOG.slice(6)])).toMatchObject({ code: 'unlinked', line: 7 })
})

test('a head catches a rollback, even after the log has grown again', async () => {
  const heads = parseHeads(formatHeads([headOf(LOG)]))
  expect(await check(chain(20, ours, LOG), { heads })).toMatchObject({ ok: true })
  expect(await check(LOG.slice(0, 9), { heads })).toMatchObject({ code: 'rolled-back', line: 10 })
  expect(await check(chain(20, ours, LOG.slice(0, 9), 'allow'), { heads })).toMatchObject({ code: 'rolled-back' })
  expect(await check([], { heads })).toMatchObject({ code: 'chain-missing', line: 1 })
})

test("only the chain's key can stand in for pruned receipts", async () => {
  const standIn = { seq: 5, at: 1, prev: NO_HASH, action: PRUNED, facts: { hash: hashOf(LOG[4]!) } }
  expect(await check([ours.sign(standIn), ...LOG.slice(5)])).toMatchObject({ ok: true, receipts: 7 })
  expect(await check([ours.sign(standIn), ...LOG.slice(6)])).toMatchObject({ ok: false, line: 2 })
  const forged = theirs.sign(standIn).replace(theirs.key, ours.key)
  expect(await check([forged, ...LOG.slice(5)])).toMatchObject({ code: 'edited', line: 1 })
})

test('a digest confirms its content only with its own salt', () => {
  const digestAt = (seq: number) =>
    JSON.parse(ours.sign({ seq, at: 1, prev: NO_HASH, action: 'result', facts: {}, contentHash: '1234' })).digest
  expect(digestAt(1)).toBe(hashOf(`${ours.salt(1)}1234`))
  expect(new Set([digestAt(1), digestAt(2), hashOf('1234')]).size).toBe(3)
})
