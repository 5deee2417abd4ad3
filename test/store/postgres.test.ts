import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'
import { expect, onTestFinished, test } from 'vitest'
import { openPostgres } from '../../src/store/postgres.ts'
import { glovebox } from '../support/cli.ts'
import { tempDir } from '../support/temp.ts'
import { onPostgres } from './backends.ts'

function move(url: string) {
  const home = tempDir()
  return glovebox(['store', 'move', url], { home, env: { HOME: home, PGPASSWORD: undefined } })
}

/** A message of PostgreSQL's that asks a client to sign in. */
function challenge(step: number, text: string): Buffer {
  const message = Buffer.from(`R${'\0'.repeat(8)}${text}`)
  message.writeInt32BE(message.length - 1, 1)
  message.writeInt32BE(step, 5)
  return message
}

test('with no password, a command says so and ends', async () => {
  const server = createServer((socket) => {
    const challenges = [challenge(10, 'SCRAM-SHA-256\0\0'), challenge(11, 'r=a,s=YQ==,i=1')]
    socket.on('data', () => socket.write(challenges.shift() ?? '')).on('error', () => {})
  }).listen(0, '127.0.0.1')
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  const { code, stderr } = await move(`postgres://glovebox@127.0.0.1:${(server.address() as AddressInfo).port}/a`)
  expect([code, stderr]).toEqual([4, expect.stringContaining('It needs a password.')])
})

test('a password that breaks the URL is named as the cause, and not shown', async () => {
  const { stderr } = await move('postgres://glovebox:top/secret#1@localhost/a')
  expect(stderr).toMatch(/^(?!.*secret).*Percent-encode the password/s)
})

onPostgres((cluster) => {
  test('a home is not moved into a database that cannot hold every script', async () => {
    const url = await cluster().newDatabase()
    const db = openPostgres(url)
    await db.query("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    await db.close()
    const { code, stderr } = await move(url.replace(/test_\d+/, 'latin'))
    expect([code, stderr]).toEqual([4, expect.stringContaining('It uses LATIN1.')])
  })
})
