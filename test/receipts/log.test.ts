import { copyFileSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { hashOf } from '../../src/receipts/receipt.ts'
import { openDatabase, openStore, type StoreLocation } from '../../src/store/open.ts'
import { keyFileOf, signerOf } from '../../src/store/receipt-keys.ts'
import { ReceiptLog } from '../../src/store/receipt-log.ts'
import type { ReceiptDraft } from '../../src/store/store.ts'
import { onBothDatabases, onPostgres } from '../store/backends.ts'
import { entry } from '../store/contract.ts'
import { glovebox } from '../support/cli.ts'
import { tempDir } from '../support/temp.ts'

const draft = (session: string): ReceiptDraft => ({
  action: 'decision',
  session,
  facts: { outcome: 'deny' },
  content: 'hunter2',
})

function closing<T extends { close(): Promise<void> }>(thing: T) {
  onTestFinished(() => thing.close())
  return thing
}

/** Adds `count` entries to a stream, each with a receipt, through a connection of its own. */
async function record(location: StoreLocation, stream: string, count: number) {
  const store = await openStore(location)
  await Promise.all(Array.from({ length: count }, (_, i) => store.append(entry(stream, i + 1), [draft(stream)])))
  await store.close()
}

const inspect = async (location: StoreLocation) => ({
  log: closing(await ReceiptLog.open(location)),
  sql: closing(await openDatabase(location)).query,
})

onBothDatabases((fresh) => {
  test('writers on one home share one chain, and a lost append leaves no receipt', async () => {
    const location = await fresh()
    await Promise.all([record(location, 'a', 300), record(location, 'b', 300), record(location, 'b', 300)])
    const { log } = await inspect(location)
    expect(await log.verify()).toMatchObject({ ok: true, receipts: 600, heads: [{ seq: 600 }] })
    expect((await log.latest(2, 'a')).map(({ session }) => session)).toEqual(['a', 'a'])
  })

  test("a session's receipts are found however far back they lie", async () => {
    const location = await fresh()
    await record(location, 'early', 2)
    await record(location, 'busy', 2100)
    const { log } = await inspect(location)
    expect((await log.latest(5, 'early')).map(({ seq }) => seq)).toEqual([1, 2])
    expect((await log.latest(2050)).map(({ seq }) => seq)).toEqual(Array.from({ length: 2050 }, (_, n) => n + 53))
  })

  test('an entry whose receipt cannot be written is not written either', async () => {
    const location = await fresh()
    const store = closing(await openStore(location))
    const { log, sql } = await inspect(location)
    await sql('ALTER TABLE receipts RENAME TO away')
    await expect(store.append(entry('a', 1), [draft('a')])).rejects.toMatchObject({ code: 'ERR_STORE' })
    await sql('ALTER TABLE away RENAME TO receipts')
    expect(await store.append(entry('a', 1), [draft('a')])).toBe(true)
    expect(await log.verify()).toMatchObject({ ok: true, receipts: 1 })
  })

  test('a forged last line is not vouched for by the receipts that follow it', async () => {
    const location = await fresh()
    await record(location, 'a', 3)
    const { log, sql } = await inspect(location)
    await sql("UPDATE receipts SET line = replace(line, 'deny', 'allow') WHERE seq = 3")
    await sql('UPDATE chains SET tail = (SELECT line FROM receipts WHERE seq = 3)')
    await record(location, 'b', 3)
    expect(await log.verify()).toMatchObject({ code: 'edited', line: 3 })
    await expect(log.prune(Date.now())).rejects.toMatchObject({ code: 'ERR_RECEIPT_CHAIN_BROKEN' })
  })

  test('receipts deleted from the end are noticed', async () => {
    const location = await fresh()
    await record(location, 'a', 3)
    const { log, sql } = await inspect(location)
    await sql('DELETE FROM receipts WHERE seq = 3')
    expect(await log.verify()).toMatchObject({ code: 'rolled-back', line: 3 })
  })

  test('a lost key is not replaced until its owner says so, and the old chain still verifies', async () => {
    const location = await fresh()
    const { home, url } = location
    writeFileSync(join(home, 'config.json'), JSON.stringify({ store: url }))
    const audit = (word: string) => glovebox(['audit', word], { home })
    await record(location, 'a', 3)
    const { key } = signerOf(home)
    expect(await audit('new-key')).toMatchObject({ code: 4, stderr: expect.stringContaining('lost no key') })
    rmSync(keyFileOf(home))
    await expect(openStore(location)).rejects.toThrow('is missing, but this home has had one')
    expect([(await audit('key')).code, (await audit('verify')).code]).toEqual([4, 0])
    expect(existsSync(keyFileOf(home))).toBe(false)

    expect(await audit('new-key')).toMatchObject({ code: 0, stdout: expect.stringContaining(key) })
    await record(location, 'b', 1)
    const { log } = await inspect(location)
    expect(await log.verify()).toMatchObject({ ok: true, heads: [{}, {}] })
    expect(await log.latest(9)).toContainEqual(expect.objectContaining({ facts: { replaces: [key] } }))
  })

  test('a token is found by either half of its id, unless only a revocation names it', async () => {
    const location = await fresh()
    const [issued = '', used = '', revoked = ''] = ['1', '2', '3'].map((seed) => hashOf(seed).slice(0, 32))
    await closing(await openStore(location)).append(entry('a', 1), [
      { action: 'approval', facts: { token: issued } },
      { action: 'decision', facts: { tokens: [issued, used] } },
      { action: 'revocation', facts: { token: revoked } },
    ])
    const { log } = await inspect(location)
    const asked = [issued, `x${used.slice(1)}`, `${used.slice(0, -1)}x`, revoked]
    expect(await Promise.all(asked.map((id) => log.tokenLike(id)))).toEqual([issued, used, used, undefined])
  })

  test('pruning keeps the chain verifiable and every entry', async () => {
    const location = await fresh()
    const clock = vi.spyOn(Date, 'now').mockReturnValue(1000)
    await record(location, 'old', 2500)
    clock.mockRestore()
    const { log } = await inspect(location)
    const heads = await log.heads()
    await record(location, 'new', 5)
    expect([await log.prune(2000), await log.prune(2000)]).toEqual([2500, 0])
    expect(await log.verify({ heads })).toMatchObject({ ok: true, receipts: 5 })
    expect(await log.prune(Date.now() + 1)).toBe(5)
    await record(location, 'later', 1)
    expect(await log.verify({ heads })).toMatchObject({ ok: true, receipts: 1 })
    expect(await closing(await openStore(location)).read('old', 0)).toHaveLength(2500)
  })
})

onPostgres((cluster) => {
  test("a server that has just joined is witnessed by another's next receipt", async () => {
    const url = await cluster().newDatabase()
    const [first, second] = [
      { home: tempDir(), url },
      { home: tempDir(), url },
    ]
    const running = closing(await openStore(first))
    await running.append(entry('a', 1), [draft('a')])
    await record(second, 'b', 1)
    await running.append(entry('a', 2), [draft('a')])
    writeFileSync(join(first.home, 'config.json'), JSON.stringify({ store: url }))
    const lines = (await glovebox(['audit', 'export'], first)).stdout.split('\n')
    const verify = (input: string[]) => glovebox(['audit', 'verify', '-'], { ...first, input: input.join('\n') })
    expect(await verify(lines)).toMatchObject({ code: 0 })
    const without = lines.filter((line) => !line.includes(`"key":"${signerOf(second.home).key}"`))
    expect(await verify(without)).toMatchObject({ code: 1, stdout: expect.stringContaining('whole chain is missing') })
  })

  test.each([0, 1])("a fleet's chains verify together, and a missing or cut one is noticed (%i)", async (victim) => {
    const url = await cluster().newDatabase()
    const servers = [
      { home: tempDir(), url },
      { home: tempDir(), url },
    ]
    for (const round of ['a', 'b']) for (const [i, server] of servers.entries()) await record(server, round + i, 3)
    const { log, sql } = await inspect(servers[0]!)
    expect(await log.verify()).toMatchObject({ ok: true, heads: [{}, {}] })

    const { key } = (await log.heads())[victim]!
    await sql('DELETE FROM receipts WHERE chain = $1 AND seq > 1', [key])
    await sql('UPDATE chains SET seq = 1, tail = (SELECT line FROM receipts WHERE chain = $1) WHERE key = $1', [key])
    expect(await log.verify()).toMatchObject({ code: 'rolled-back', key })
    await sql('DELETE FROM receipts WHERE chain = $1', [key])
    await sql('DELETE FROM chains WHERE key = $1', [key])
    expect(await log.verify()).toMatchObject({ code: 'chain-missing', key })
  })
})

test('processes that start at once end with one private key, and a damaged key is never replaced', async () => {
  const home = join(tempDir(), 'new')
  const runs = await Promise.all([1, 2, 3].map(() => glovebox(['audit', 'key'], { home })))
  expect([...new Set(runs.map(({ stdout }) => stdout))]).toEqual([expect.stringMatching(/^[0-9a-f]{64}\n$/)])
  expect(statSync(keyFileOf(home)).mode & 0o777).toBe(0o600)
  writeFileSync(keyFileOf(home), 'damaged')
  await expect(openStore({ home })).rejects.toMatchObject({ code: 'ERR_HOME' })
  expect(readFileSync(keyFileOf(home), 'utf8')).toBe('damaged')
})

test('a store that is restored without its key waits for that key', async () => {
  const [before, bare, keyed] = [tempDir(), tempDir(), tempDir()]
  await record({ home: before }, 'a', 1)
  signerOf(keyed)
  for (const [home, fault] of [
    [bare, 'is missing'],
    [keyed, 'is not the one'],
  ] as const) {
    copyFileSync(join(before, 'store.db'), join(home, 'store.db'))
    await expect(openStore({ home })).rejects.toThrow(fault)
    copyFileSync(keyFileOf(before), keyFileOf(home))
    await record({ home }, 'b', 1)
    expect(await (await inspect({ home })).log.verify()).toMatchObject({ ok: true, heads: [{ seq: 2 }] })
  }
})

test('the command says what was pruned, and gives no salt of a receipt to come', async () => {
  const home = tempDir()
  const audit = (...args: string[]) => glovebox(['audit', ...args], { home })
  await record({ home }, 'a', 2)
  const head = (await audit('head')).stdout.toUpperCase()
  await record({ home }, 'b', 1)
  await (await inspect({ home })).log.prune(Date.now() + 1)
  expect((await audit('verify', '--head', head)).stdout).toMatch(/up to 3 were pruned\nThe head at number 2 was pruned/)
  expect([(await audit('salt', '3')).code, (await audit('salt', '4')).code]).toEqual([0, 4])
})

test('an export that pruning overtakes fails, and leaves no gap that would read as tampering', async () => {
  const home = tempDir()
  await record({ home }, 'a', 2100)
  const { log } = await inspect({ home })
  const pages = log.lines(await log.heads())
  await pages.next()
  expect(await log.prune(Date.now() + 1)).toBe(2100)
  await expect(pages.next()).rejects.toMatchObject({ code: 'ERR_BUSY' })
})

test('whatever the clock does, the log verifies and keeps its order', async () => {
  const home = tempDir()
  const times = [2e12, 4e12, 0, -5000, 2e12]
  const now = vi.spyOn(Date, 'now')
  onTestFinished(() => now.mockRestore())
  for (const [turn, time] of times.entries()) {
    now.mockReturnValue(time)
    await record({ home }, `session ${turn}`, 1)
  }
  const { log } = await inspect({ home })
  expect(await log.verify()).toMatchObject({ ok: true, receipts: 5 })
  expect((await log.latest(4)).map(({ at }) => at)).toEqual(times.slice(1))
})

test('the command exports, and an auditor verifies with the public key alone', async () => {
  const [home, other] = [tempDir(), tempDir()]
  await Promise.all([record({ home }, 'a', 4), record({ home: other }, 'a', 4)])
  const audit = async (...args: string[]) => (await glovebox(['audit', ...args], { home })).stdout
  const [text, key, head] = await Promise.all([audit('export'), audit('key'), audit('head')])
  expect(text).not.toContain('hunter2')
  expect(await audit('log', '--session', 'a')).toContain('outcome=deny')
  expect(await audit('verify')).toContain('Verified 4 receipts')

  const verify = (input: string | Uint8Array, ...args: string[]) =>
    glovebox(['audit', 'verify', join(tempDir({ log: input }), 'log'), ...args], { home: tempDir() })
  const fromPowerShell = Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le')
  expect(await verify(fromPowerShell, '--key', key, '--head', head)).toMatchObject({ code: 0 })
  expect(await verify(text)).toMatchObject({ code: 0, stdout: expect.stringContaining('from the log itself') })
  const lines = text.split('\n')
  const failsAt = (line: number) => ({ code: 1, stdout: expect.stringContaining(`line ${line}:`) })
  expect(await verify(lines.toSpliced(1, 1).join('\n'))).toMatchObject(failsAt(2))
  expect(await verify(lines.slice(0, 3).join('\n'), '--head', head)).toMatchObject(failsAt(4))
  expect(await glovebox(['audit', 'verify', '-'], { home: other, input: text })).toMatchObject(failsAt(1))
  expect(await verify(text, '--head', 'nonsense')).toMatchObject({ code: 4 })
  expect(await verify(lines.slice(0, 3).join('\n'), '--head', head, '--head', 'empty')).toMatchObject(failsAt(4))
  expect(await verify('', '--key', key)).toMatchObject(failsAt(1))
  expect(await verify('', '--key', key, '--head', 'empty')).toMatchObject({ code: 0 })
  // As from a variable that is not set. The store's verdict must not pass for the file's.
  expect(await glovebox(['audit', 'verify', ''], { home })).toMatchObject({ code: 4, stdout: '' })
  writeFileSync(join(home, 'store.db'), 'damaged'.repeat(100))
  expect(await glovebox(['audit', 'verify', '-'], { home, input: text })).toMatchObject({ code: 0 })
})

test("a digest is of its salt and its content's hash, as the manual says", async () => {
  const home = tempDir()
  await closing(await openStore({ home })).append(entry('a', 1), [{ action: 'result', facts: {}, content: 'é' }])
  const [receipt] = await closing(await ReceiptLog.open({ home })).latest(1)
  expect(receipt?.digest).toBe(hashOf(signerOf(home).salt(1) + hashOf('é')))
})
