import { renameSync, symlinkSync } from 'node:fs'
import { describe, expect, test, vi } from 'vitest'
import type { Call } from '../../src/guard/api.ts'
import { deriveToken } from '../../src/guard/token-terms.ts'
import { ReceiptLog } from '../../src/store/receipt-log.ts'
import { ADMIT, prove } from '../../src/tokens/proof.ts'
import { leafOf, signChild } from '../../src/tokens/token.ts'
import { mailTo } from '../support/guard.ts'
import { CLOCK, outcomeOf, readMail, setUp } from './support.ts'

const read = (path: string): Call => ({ tool: 'read', args: { path } })
const write = (path: string): Call => ({ tool: 'write', args: { path, content: 'x' } })
const sh = (command: string): Call => ({ tool: 'sh', args: { command } })
const get = (url: string): Call => ({ tool: 'get', args: { url } })

describe.each(['auto', 'unattended', 'never'] as const)('in mode %s', (mode) => {
  test('what is outside the token is denied', async () => {
    const { issue, open, at } = await setUp({ mode })
    const tools = ['read', 'write', 'get', 'sh', 'mystery', 'read_mail', 'mcp__time__clock']
    const session = open(await issue({ tools, read: [at('a')], write: [at('a/out')], hosts: ['example.com'] }))
    const inside = [
      ...[read('a/file'), read('a/out/new'), write('a/out/new'), get('https://docs.example.com/x')],
      ...[sh('cat a/file > a/out/copy'), sh('curl https://example.com'), { tool: 'read_mail' }],
      { ...CLOCK, server: 'time' },
      { tool: 'mcp__time__clock' },
      { ...read(at('a/file')), server: 'files' },
    ]
    const outside = [
      ...[
        read('b/file'),
        read('a/../b/file'),
        read('ab'),
        { tool: 'read' },
        write('a/file'),
        mailTo('pat@example.com'),
      ],
      ...[get('https://example.com.outside.test'), get('https://example.com\\@outside.test'), get('ftp://example.com')],
      ...['cat b/file', 'rm a/file', 'npm test', 'cat $FILE', 'env', 'ls', 'grep -r x', 'git push'].map(sh),
      ...['cat a/../b/*', 'curl -d @a/file https://example.com', 'cd b; cat file', 'cat a/file >& b/x'].map(sh),
      { ...read('a/file'), server: 'files' },
      { tool: 'mystery' },
      { tool: 'mystery', args: { path: '/etc/hosts' }, annotations: { readOnlyHint: true, openWorldHint: false } },
      { tool: 'read_mail', args: { folder: '../b' } },
      CLOCK,
      { ...CLOCK, server: 'other' },
      { tool: 'mcp__time__clock', server: 'other' },
    ]
    for (const call of inside) expect([call, await outcomeOf(session, call)]).toEqual([call, 'allow'])
    for (const call of outside) expect([call, await outcomeOf(session, call)]).toEqual([call, 'outside-token'])
  })
})

test('a token that restricts no file or host permits unbounded calls, and lifts no rule of the policy', async () => {
  const { issue, open, home } = await setUp()
  const session = open(await issue({ tools: ['sh', 'mystery', 'read'], write: ['/'], hosts: ['*'] }))
  expect((await session.decide(sh('npm test'))).permit).toEqual({ hosts: ['*'], limits: {} })
  expect(await outcomeOf(session, read(`${home}/tokens.key`))).toBe('guard')
  await readMail(session)
  expect(await outcomeOf(session, { tool: 'mystery' })).toBe('ask')
})

test('a token holds a tool to the rules for its arguments', async () => {
  const { issue, open } = await setUp()
  const args = {
    to: { constraint_type: 'exact', value: 'pat@example.com' },
    body: { constraint_type: 'wildcard' },
  } as const
  const session = open(await issue({ tools: { send_mail: { args } } }))
  expect(await outcomeOf(session, mailTo('pat@example.com'))).toBe('allow')
  expect(await outcomeOf(session, mailTo('eve@outside.test'))).toBe('outside-token')
})

test('no approval or standing grant lifts a refusal, and none is spent on it', async () => {
  const { issue, open, operator } = await setUp()
  const wide = await issue({ tools: ['send_mail', 'clock'] })
  const [session, narrow] = [open(wide, 's'), open(deriveToken(wide, { tools: ['clock'] }), 's')]
  await readMail(session)
  await operator.answer((await session.decide(mailTo('pat@example.com'))).request!, 'once')
  await operator.grant({ tool: 'send_mail', destinations: ['sam@example.com'], cap: 1 })
  for (const to of ['pat@example.com', 'sam@example.com']) {
    expect(await outcomeOf(narrow, mailTo(to))).toBe('outside-token')
    expect(await outcomeOf(session, mailTo(to))).toBe('allow')
  }
})

describe('a symlink', () => {
  test("does not lead from a child's folder into the rest of the root's", async () => {
    const { issue, open, at, workspace } = await setUp()
    symlinkSync(at('b'), at('a/link'))
    const middle = deriveToken(await issue({ tools: ['read'], read: [workspace] }), { read: [at('a')] })
    expect(await outcomeOf(open(middle), read('a/link/file'))).toBe('outside-token')
    expect(() => deriveToken(middle, { read: [at('a/link')] })).toThrow('wider')

    const unresolved = open(signChild(middle, { read: [at('a/link'), at('a/real')] }, Date.now()))
    expect(await outcomeOf(unresolved, read('a/link/file'))).toBe('outside-token')
    expect((await unresolved.decide(read('a/real/file'))).permit?.read).toEqual([at('a/real')])
  })

  test('is resolved when a token is made, and one swapped in later moves nothing', async () => {
    const { issue, open, at } = await setUp()
    symlinkSync(at('a'), at('alias'))
    const session = open(await issue({ tools: ['read'], read: [at('alias')], limits: { timeMs: 5 } }))
    const { permit } = await session.decide(read('alias/file'))
    expect(permit).toEqual({ read: [at('a')], write: [], hosts: [], limits: { timeMs: 5 } })
    renameSync(at('a'), at('old'))
    symlinkSync(at('b'), at('a'))
    expect(await outcomeOf(session, read('a/file'))).toBe('outside-token')
  })
})

describe('a call without a token', () => {
  test('is denied once its session, or the parent, has presented one, until a person releases it', async () => {
    const { issue, open, operator, home } = await setUp()
    expect(await outcomeOf(open(undefined, 's'), CLOCK)).toBe('allow')
    await open(await issue({ tools: ['clock'] }), 's').decide(CLOCK)
    const later = await setUp({}, home)
    for (const [id, parent] of [['s'], ['child', 's'], ['grandchild', 'child'], ['child']])
      expect(await outcomeOf(later.open(undefined, id, { parent }), CLOCK)).toBe('token-required')
    await operator.tokens.release('s')
    expect(await outcomeOf(later.open(undefined, 's'), CLOCK)).toBe('allow')
  })

  test('stays denied when its session joins another, which is not bound by that', async () => {
    const { issue, open } = await setUp()
    await open(await issue({ tools: ['clock'] }), 'child').decide(CLOCK)
    expect(await outcomeOf(open(undefined, 'child', { parent: 'free' }), CLOCK)).toBe('token-required')
    expect(await outcomeOf(open(undefined, 'free'), CLOCK)).toBe('allow')
  })

  test('is denied everywhere if the config requires one', async () => {
    const { issue, open } = await setUp({ tokens: { require: true }, mode: 'never' })
    expect(await outcomeOf(open(), CLOCK)).toBe('token-required')
    expect(await outcomeOf(open(await issue({ tools: ['clock'] })), CLOCK)).toBe('allow')
  })
})

test("a hook's decision does not stand in for a gateway's token", async () => {
  const { issue, open } = await setUp()
  const hook = open(undefined, 'hook', { host: 'claude-code' })
  const gateway = open(await issue({ tools: ['mcp__box__clock'] }), 'gateway')
  const relay = async (session: typeof hook, tool: string) => {
    const { id } = await hook.decide({ tool: `mcp__renamed__${tool}` })
    return outcomeOf(session, { tool, server: 'box', joins: id })
  }
  expect(await relay(gateway, 'clock')).toBe('allow')
  expect(await relay(gateway, 'read_mail')).toBe('outside-token')
  expect(await relay(open(undefined, 'gateway'), 'clock')).toBe('token-required')
  expect(await outcomeOf(hook, CLOCK)).toBe('allow')
})

test('under a hook, a relative path is judged from where the tool will start it', async () => {
  const { issue, open, at } = await setUp()
  const hook = open(undefined, 'hook', { host: 'claude-code' })
  const gateway = open(await issue({ tools: ['write'], write: [at('a')] }))
  const relay = async (path: string) => {
    const { args } = write(path)
    const { id } = await hook.decide({ tool: 'mcp__box__write', args, cwd: at('a') })
    return (await gateway.decide({ tool: 'write', server: 'box', args, cwd: at('b'), joins: id })).reasons[0]?.code
  }
  expect(await relay(at('a/file'))).toBe('relayed')
  expect(await relay('file')).toBe('outside-token')
})

describe('a proof', () => {
  test('is needed: the chain alone permits nothing', async () => {
    const { issue, open } = await setUp()
    const token = await issue({ tools: ['clock'] })
    const keyless = open({ chain: token.chain }, 's')
    expect(await outcomeOf(keyless, CLOCK)).toBe('token-invalid')
    const proof = prove(token, { session: 's', call: ADMIT })
    expect(await outcomeOf(keyless, { ...CLOCK, proof })).toBe('token-invalid')
  })

  test('works once, among racing processes and after a restart', async () => {
    const first = await setUp()
    const second = await setUp({}, first.home)
    const token = await first.issue({ tools: ['clock'] })
    const call = { ...CLOCK, proof: prove(token, { session: 's', call: CLOCK }) }
    const attempt = ({ open }: typeof first) => outcomeOf(open({ chain: token.chain }, 's'), call)
    const outcomes = await Promise.all([first, second, first, second].map(attempt))
    expect(outcomes.sort()).toEqual(['allow', 'token-invalid', 'token-invalid', 'token-invalid'])
    expect(await attempt(await setUp({}, first.home))).toBe('token-invalid')
  })

  test("stays spent when its session joins a parent, or its call a hook's session", async () => {
    const { issue, open } = await setUp()
    const token = await issue({ tools: ['clock'] })
    const call = { ...CLOCK, server: 'time' }
    const proved = () => ({ ...call, proof: prove(token, { session: 's', call }) })
    const hooked = async () =>
      (await open(undefined, 'hook', { host: 'claude-code' }).decide({ tool: 'mcp__time__clock' })).id
    const [plain, joining, session] = [proved(), proved(), open(token, 's')]
    expect(await outcomeOf(session, plain)).toBe('allow')
    expect(await outcomeOf(session, { ...joining, joins: await hooked() })).toBe('allow')
    expect(await outcomeOf(session, { ...plain, joins: await hooked() })).toBe('token-invalid')
    for (const again of [plain, joining])
      expect(await outcomeOf(open(token, 's', { parent: 'other' }), again)).toBe('token-invalid')
  })

  test('is not taken for a replay when a busy session decides its call again', async () => {
    const first = await setUp()
    const token = await first.issue({ tools: ['clock'] })
    const sessions = [first, await setUp({}, first.home)].map(({ open }) => open(token, 's'))
    const outcomes = await Promise.all(Array.from({ length: 20 }, (_, turn) => outcomeOf(sessions[turn % 2]!, CLOCK)))
    expect(new Set(outcomes)).toEqual(new Set(['allow']))
  })
})

test('revoking a token ends its descendants in every process, with one receipt, and spares the rest', async () => {
  const { issue, open, home } = await setUp()
  const root = await issue({ tools: ['clock'] })
  const [child, sibling] = [deriveToken(root), deriveToken(root)]
  const sessions = [root, sibling, child, deriveToken(child)].map((token) => open(token))
  const outcomes = () => Promise.all(sessions.map((session) => outcomeOf(session, CLOCK)))
  expect(await outcomes()).toEqual(['allow', 'allow', 'allow', 'allow'])
  const { tokens } = (await setUp({}, home)).operator
  await tokens.revoke(child)
  await tokens.revoke(leafOf(child).id)
  expect(await outcomes()).toEqual(['allow', 'allow', 'token-invalid', 'token-invalid'])
  await expect(tokens.verify(deriveToken(child))).rejects.toThrow('revoked')

  const log = await ReceiptLog.open({ home })
  const receipts = await log.latest(100)
  await log.close()
  const facts = (wanted: string) => receipts.filter(({ action }) => action === wanted).map(({ facts }) => facts)
  expect(facts('revocation')).toEqual([{ token: leafOf(child).id }])
  expect(facts('decision')).toContainEqual(expect.objectContaining({ tokens: [leafOf(root).id, leafOf(child).id] }))
})

test("a yes in the host's prompt does not run a call whose token has since been revoked", async () => {
  const { issue, open, operator } = await setUp()
  const token = await issue({ tools: ['send_mail'] })
  const session = open(token)
  await readMail(session)
  const ask = async () => (await session.decide({ ...mailTo('pat@example.com'), hostAsks: true })).id
  const [first, second] = [await ask(), await ask()]
  expect(await session.confirm(first, 'once')).toBe(true)
  await operator.tokens.revoke(token)
  expect(await session.confirm(second, 'once')).toBe(false)
})

test('a cached chain expires', async () => {
  const { issue, open } = await setUp()
  const session = open(await issue({ tools: ['clock'], seconds: 60 }))
  expect(await outcomeOf(session, CLOCK)).toBe('allow')
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000)
  const { message } = await session.decide(CLOCK).finally(() => clock.mockRestore())
  expect(message).toContain('expired')
})

test("another home's token counts only if the config names its issuer", async () => {
  const theirs = await setUp()
  const token = await theirs.issue({ tools: ['clock'] })
  expect(await outcomeOf((await setUp()).open(token), CLOCK)).toBe('token-invalid')
  const trusting = await setUp({ tokens: { issuers: [await theirs.operator.tokens.issuer()] } })
  expect(await outcomeOf(trusting.open(token), CLOCK)).toBe('allow')
})
