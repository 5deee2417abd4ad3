import { createHash } from 'node:crypto'
import { join } from 'node:path'
import { calculateJwkThumbprintUri, importJWK, jwtVerify, SignJWT } from 'jose'
import { describe, expect, test } from 'vitest'
import { resolvedTerms } from '../../src/guard/token-terms.ts'
import { deriveToken, saveToken } from '../../src/guard/tokens.entry.ts'
import { ChainVerifier, checkTime } from '../../src/tokens/chain.ts'
import { createKey, pairOf, publicKeyOf } from '../../src/tokens/keys.ts'
import { checkProof, prove } from '../../src/tokens/proof.ts'
import type { Terms } from '../../src/tokens/terms.ts'
import { leafOf, signChild, signRoot, type Token } from '../../src/tokens/token.ts'
import { tempDir } from '../support/temp.ts'
import { forged } from './forged.ts'

const NOW = Date.now()
const issuer = createKey()
const verify = ({ chain }: Token) => new ChainVerifier([issuer.x]).verify(chain)
const code = (wanted: string) => expect.objectContaining({ code: `ERR_${wanted}` })
const encode = (text: string) => Buffer.from(text).toString('base64url')

const TERMS: Terms = {
  tools: {
    read: { taints: true, untrusted: ['/srv/inbox'] },
    pay: { args: { amount: { constraint_type: 'range', max: 100 } }, cleanOnly: true },
  },
  read: ['/srv'],
  write: ['/srv/out'],
  hosts: ['example.com'],
  limits: { timeMs: 1000 },
  depth: 2,
}
const root = signRoot(issuer, TERMS, NOW)
const child = signChild(root, {}, NOW)
const subject = { session: 's', call: { tool: 'pay', args: { amount: 5, to: 'é' } } }

describe('an independent JOSE library', () => {
  const publicPart = (x: string) => importJWK(publicKeyOf(x), 'Ed25519')
  const options = { algorithms: ['Ed25519'], typ: 'aat+jwt' }

  test('verifies each link and the proof', async () => {
    const first = await jwtVerify<any>(child.chain[0]!, await publicPart(issuer.x), {
      ...options,
      issuer: await calculateJwkThumbprintUri(publicKeyOf(issuer.x)),
    })
    const second = await jwtVerify<any>(child.chain[1]!, await publicPart(first.payload.cnf.jwk.x), {
      ...options,
      issuer: await calculateJwkThumbprintUri(first.payload.cnf.jwk),
    })
    const signingInput = child.chain[0]!.split('.').slice(0, 2).join('.')
    expect(second.payload.par_hash).toBe(createHash('sha256').update(signingInput).digest('base64url'))
    const proof = await jwtVerify(prove(child, subject)!, await publicPart(second.payload.cnf.jwk.x), {
      typ: 'aat-pop+jwt',
    })
    expect(proof.payload).toMatchObject({ aat_id: second.payload.jti, aat_tool: 'pay', hta: subject.call.args })
  })

  test('signs a link that we accept', async () => {
    const link = await new SignJWT({ ...leafOf(child).claims, jti: 'theirs' })
      .setProtectedHeader({ typ: 'aat+jwt', alg: 'Ed25519' })
      .sign(await importJWK(root.key!, 'Ed25519'))
    expect(verify({ chain: [...root.chain, link] }).leaf.claims.jti).toBe('theirs')
  })
})

const reach = (claims: any, tool: string) => claims.authorization_details[1].tools[tool]

describe.each<[string, Terms, (claims: any) => unknown]>([
  ['a tool', { tools: ['sh'] }, (c) => Object.assign(c.authorization_details[0].tools, { sh: {} })],
  [
    'an argument',
    { tools: { pay: { args: {} } } },
    (c) => Object.assign(c.authorization_details[0].tools, { pay: {} }),
  ],
  ['a folder to read', { read: ['/srv2'] }, (c) => reach(c, 'read').read.push('/srv2')],
  ['a folder to write', { write: ['/srv'] }, (c) => reach(c, 'read').write.push('/srv')],
  ['a host', { hosts: ['notexample.com'] }, (c) => reach(c, 'read').hosts.push('notexample.com')],
  ['every host', { hosts: ['*'] }, (c) => reach(c, 'read').hosts.push('*')],
  ['a limit', { limits: { timeMs: 1001 } }, (c) => delete reach(c, 'read').limits],
  ['clean only', { cleanOnly: false }, (c) => delete reach(c, 'pay').cleanOnly],
  ['an exception', { whenTainted: {} }, (c) => Object.assign(reach(c, 'pay'), { whenTainted: {} })],
  ['tainting', { taints: false }, (c) => delete reach(c, 'read').taints],
  ['the lifetime', { seconds: 3601 }, (c) => c.exp++],
  ['the depth', { depth: 2 }, (c) => c.del_max_depth++],
])('widening %s', (_, terms, edit) => {
  test('is refused when deriving', () => expect(() => signChild(root, terms, NOW)).toThrow(code('TOKEN_WIDENS')))
  test('is refused again when verifying', () =>
    expect(() => verify(forged(child, root.key!, edit))).toThrow(code('TOKEN_WIDENS')))
})

test('a child inherits what it leaves out, and folders that it names replace both lists', () => {
  expect(leafOf(child).tools).toEqual(leafOf(root).tools)
  const { tools } = leafOf(signChild(root, { tools: ['read'], read: ['/srv/a'], limits: { outputBytes: 9 } }, NOW))
  expect({ ...tools }).toEqual({
    read: {
      ...{ args: {}, read: ['/srv/a'], hosts: ['example.com'], taints: true, untrusted: ['/srv/inbox'] },
      limits: { timeMs: 1000, outputBytes: 9 },
    },
  })
})

test('delegation ends at the depth, and at 16', () => {
  expect(() => signChild(signChild(child, {}, NOW), {}, NOW)).toThrow(code('TOKEN_WIDENS'))
  let token = signRoot(issuer, { tools: ['read'], depth: 16 }, NOW)
  for (let depth = 0; depth < 16; depth++) token = signChild(token, {}, NOW)
  expect(verify(token).links).toHaveLength(17)
  expect(() => signRoot(issuer, { tools: ['read'], depth: 17 }, NOW)).toThrow(code('TOKEN_INVALID'))
})

test.each<[string, Terms]>([
  ['no tool', { tools: [] }],
  ['a tool list that is a string', { tools: 'read' as any }],
  ['an empty folder', { tools: ['a'], read: [''] }],
  ['a URL as a host', { tools: ['a'], hosts: ['https://example.com'] }],
  ['a misspelt term', { tools: ['a'], cleanonly: true } as Terms],
  ['an unknown constraint', { tools: ['a'], args: { x: { constraint_type: 'regex' } as any } }],
  ['a bound that is no number', { tools: ['a'], args: { x: { constraint_type: 'range', max: Number.NaN } } }],
  ['no lifetime', { tools: ['a'], seconds: 0 }],
  ['a holder that is no key', { tools: ['a'], holder: publicKeyOf('abc') }],
  ['a null holder', { tools: ['a'], holder: null as any }],
  ['a tool that is switched off', { tools: { a: {}, b: false as any } }],
  ['a tool with no name', { tools: ['a', ''] }],
  ['a tool that is no name', { tools: [{ name: 'a' } as any] }],
  ['a pattern as a tool', { tools: ['mcp__mail__*'] }],
  ['rules that JSON would drop', { tools: ['a'], args: new Map([['x', { constraint_type: 'wildcard' }]]) as any }],
  ['a flag that JSON would drop', { tools: ['a'], cleanOnly: (() => true) as any }],
])('terms with %s are refused', (_, terms) => {
  expect(() => signRoot(issuer, resolvedTerms(terms), NOW)).toThrow(code('USAGE'))
})

test('a relative folder is never signed', () => {
  expect(() => signRoot(issuer, { tools: ['a'], read: ['work'] }, NOW)).toThrow(code('USAGE'))
})

test("a tool's own terms drop no restriction that holds for every tool", () => {
  const own = { untrusted: ['/b'], limits: { writeBytes: 5 }, cleanOnly: false }
  const terms = { tools: { a: own }, untrusted: ['/a'], limits: { timeMs: 7 }, whenTainted: {} }
  expect(leafOf(signRoot(issuer, terms, NOW)).tools.a).toMatchObject({
    untrusted: ['/a', '/b'],
    limits: { timeMs: 7, writeBytes: 5 },
    cleanOnly: true,
  })
})

test("a private key that is not its public key's is refused before it is used or saved", async () => {
  for (const key of [{ ...createKey(), d: createKey().d }, 'text' as any]) {
    expect(() => prove({ ...root, key }, subject)).toThrow('private key is damaged')
    await expect(saveToken(join(tempDir(), 'token'), { ...root, key })).rejects.toThrow('private key is damaged')
  }
  const holder = { ...createKey(), d: createKey().d }
  expect(() => signRoot(issuer, { tools: ['a'], holder }, NOW)).toThrow('private key is damaged')
})

describe('a chain is refused', () => {
  const [header, payload, signature] = root.chain[0]!.split('.') as [string, string, string]
  const json = Buffer.from(payload, 'base64url').toString()
  const signed = (head: string, body: string) =>
    `${head}.${body}.${pairOf(issuer)
      .sign(Buffer.from(`${head}.${body}`))
      .toString('base64url')}`
  const edited = (edit: (claims: any) => unknown) => forged(root, issuer, edit).chain
  const respelt = (text: string) => text.slice(0, -1) + String.fromCharCode(text.charCodeAt(text.length - 1) + 1)

  test.each<[string, any]>([
    ['that is empty', []],
    ['that is no list', 'abc'],
    ['with alg none', [`${encode('{"alg":"none","typ":"aat+jwt"}')}.${payload}.`]],
    ['with a crit header', [signed(encode('{"alg":"Ed25519","typ":"aat+jwt","crit":["x"]}'), payload)]],
    ['that is a proof', [prove(root, subject)]],
    ['with a repeated claim', [signed(header, encode(json.replace(',"cnf"', ',"exp":1,"cnf"')))]],
    ['with a repeated term', [signed(header, encode(json.replace('"read":[', '"read":["/"],"read":[')))]],
    ['with a second spelling of its signature', [`${header}.${payload}.${respelt(signature)}`]],
    [
      "with a second spelling of its holder's key",
      edited((c) => Object.assign(c.cnf.jwk, { x: respelt(c.cnf.jwk.x) })),
    ],
    ['with an unknown claim', edited((c) => Object.assign(c, { nbf: 1 }))],
    ['with an unknown term', edited((c) => Object.assign(reach(c, 'pay'), { calls: 1 }))],
    ['with a dot segment in a folder', edited((c) => reach(c, 'read').read.push('/srv/../etc'))],
    ['that names a tool twice', edited((c) => Object.assign(c.authorization_details[0].tools, { mcp__x__pay: {} }))],
    ['over the size limit', edited((c) => Object.assign(c, { jti: 'x'.repeat(70_000) }))],
  ])('as malformed: one %s', (_, chain) => expect(() => verify({ chain })).toThrow(code('TOKEN_MALFORMED')))

  const sibling = signRoot(issuer, { ...TERMS, holder: root.key }, NOW)
  test.each<[string, string[]]>([
    ['from another issuer', signRoot(createKey(), TERMS, NOW).chain],
    ['that only claims to be from ours', forged(root, createKey(), () => {}).chain],
    ['without its root', child.chain.slice(1)],
    ['whose link a stranger signed', forged(child, createKey(), () => {}).chain],
    ["grafted onto another of its holder's tokens", [...sibling.chain, child.chain[1]!]],
    ['that lasts over 90 days', edited((c) => Object.assign(c, { exp: c.iat + 91 * 86_400 }))],
  ])('as not valid: one %s', (_, chain) => expect(() => verify({ chain })).toThrow(code('TOKEN_INVALID')))

  test('even if its signatures have been seen on other text', () => {
    const verifier = new ChainVerifier([issuer.x])
    expect(verifier.verify(child.chain)).toBe(verifier.verify([...child.chain]))
    const changed = `${header}.${encode(json.replace('/srv/out', '/srv/all'))}.${signature}`
    for (const chain of [[changed], [changed, child.chain[1]!], child.chain.slice(1)])
      expect(() => verifier.verify(chain)).toThrow(code('TOKEN_INVALID'))
  })

  test('outside its time', () => {
    const chain = verify(child)
    checkTime(chain, NOW + 3_599_000)
    expect(() => checkTime(chain, NOW + 3_600_000)).toThrow('expired')
    expect(() => checkTime(chain, NOW - 32_000)).toThrow('not begun')
  })
})

describe('a proof', () => {
  const chain = verify(child)

  test('holds whatever the order of the arguments', () => {
    const call = { tool: 'pay', args: { to: 'é', amount: 5 } }
    expect(checkProof(chain, prove(child, subject), { session: 's', call }, NOW).endsAt).toBeGreaterThan(NOW)
  })

  test.each<[string, string | undefined]>([
    ['has none', undefined],
    ["not signed by the token's holder", prove({ ...child, key: root.key }, subject)],
    ['another token', prove(signChild(root, { holder: child.key }, NOW), subject)],
    ['another session', prove(child, { ...subject, session: 't' })],
    ['another call', prove(child, { session: 's', call: { tool: 'pay', args: { amount: 6, to: 'é' } } })],
    ['another call', prove(child, { session: 's', call: { ...subject.call, server: 'bank' } })],
    ['30 seconds', prove(child, subject, NOW - 32_000)],
    ['30 seconds', prove(child, subject, NOW + 32_000)],
  ])('is refused: %s', (why, proof) => expect(() => checkProof(chain, proof, subject, NOW)).toThrow(why))

  test('cannot be made up for a key of small order', () => {
    const identity = Buffer.alloc(32).fill(1, 0, 1)
    const weak = signChild(root, { holder: publicKeyOf(identity.toString('base64url')) }, NOW)
    const signature = Buffer.concat([identity, Buffer.alloc(32)]).toString('base64url')
    const proof = prove({ ...weak, key: createKey() }, subject)!.replace(/[^.]+$/, signature)
    expect(() => checkProof(verify(weak), proof, subject, NOW)).toThrow('not signed')
  })
})

test.each([undefined, null, 'text'] as never[])('%s in place of a token or a subject is named', async (wrong) => {
  const named = { name: 'GloveboxError' }
  for (const use of [
    () => deriveToken(wrong),
    () => prove(wrong, subject),
    () => prove(root, wrong),
    () => saveToken(join(tempDir(), 'token'), wrong),
  ]) {
    await expect((async () => use())()).rejects.toMatchObject(named)
  }
})
