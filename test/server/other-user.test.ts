import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { tempDir } from '../support/temp.ts'
import { client, embedded, newHome, SEND, taint } from './support.ts'

async function service(config: object = {}) {
  const [home, socket] = [newHome(config), join(tempDir(), 'service.sock')]
  const server = await embedded(home, { socket })
  onTestFinished(() => server.stop('the test has ended'))
  const guard = await client({ socket })
  const session = guard.session('s')
  await taint(session)
  const hook = (name: string, fields: object) =>
    guard.link.request('hook', {
      host: 'assistant',
      event: { name, run: { host: 'hermes', session: 's' }, fields },
      client: { home },
    })
  return { home, link: guard.link, session, hook }
}

describe("a caller on a service's socket", () => {
  test('cannot answer its own question, unless the config lets hosts approve', async () => {
    const answered = async (config?: object) => {
      const { session } = await service(config)
      return session.confirm((await session.decide({ ...SEND, hostAsks: true })).id, 'once')
    }
    expect([await answered(), await answered({ hostApprovals: true })]).toEqual([false, true])
  })

  test('cannot approve a task by posing as a hook', async () => {
    const { session, hook } = await service()
    await hook('call', { call: { ...SEND, id: 'c' }, hostAsks: true })
    await hook('answer', { id: 'c', answer: 'task' })
    expect((await session.decide(SEND)).outcome).toBe('ask')
  })

  test("cannot claim the guard's home, to have a file written with the guard's rights", async () => {
    const { home, link } = await service()
    const envFile = join(tempDir(), 'env')
    const event = { hook_event_name: 'SessionStart', session_id: 's', source: 'startup' }
    await link.request('hook', { host: 'claude-code', event, client: { home, envFile } })
    expect(existsSync(envFile)).toBe(false)
  })
})
