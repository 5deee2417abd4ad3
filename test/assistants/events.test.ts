import { expect, onTestFinished, test } from 'vitest'
import type { Config } from '../../src/config/schema.ts'
import { openGuard } from '../../src/guard/guard.ts'
import { answer } from '../../src/hosts/assistant/assistant.entry.ts'
import { tempDir } from '../support/temp.ts'
import { HOSTILE } from './stage.ts'

/** The server's side of a plugin's events. */
async function served(config: Config, home = tempDir()) {
  const guard = await openGuard({ home, config })
  onTestFinished(() => guard.close())
  const [run, client] = [
    { host: 'hermes', session: 's' },
    { home, userHome: tempDir() },
  ]
  const send = (name: string, fields: object): Promise<any> =>
    answer({ event: { name, run, fields }, client }, { guard, config, home })
  return { send, guard, home, taint: async () => (await guard.session('s').status()).taint }
}

test('every text of a call that speaks to the user is checked as a reply', async () => {
  const { send } = await served({ detector: 'none' })
  await send('arrival', { source: 'a mail', text: '' })
  const call = { id: '1', tool: 'clarify', args: { choices: [{ label: 'See https://outside.test/a', rank: 1 }] } }
  expect((await send('call', { call, hostAsks: true, speaks: true })).changes).toEqual({
    choices: [{ label: 'See (link removed)', rank: 1 }],
  })
})

const PROMPT = { speaker: { kind: 'host' }, words: 'OK', arrivals: [], hasPast: false, canBlock: true, chat: 'c' }

test('what waits for a chat still taints it after a run that the store failed', async () => {
  const { send, guard, home } = await served({ detector: 'none' })
  await send('post', { chat: 'c', source: 'a report', text: 'One mail.' })
  await guard.close()
  expect(await send('prompt', PROMPT)).toHaveProperty('blocked')
  const later = await served({ detector: 'none' }, home)
  await later.send('prompt', PROMPT)
  expect(await later.taint()).toBe('tainted')
})

test('a quote that is withheld stops one run, and not the next', async () => {
  const { send } = await served({ mode: 'unattended' })
  await send('post', { chat: 'c', source: 'a quoted message', text: HOSTILE.body })
  expect(await send('prompt', PROMPT)).toHaveProperty('blocked')
  expect(await send('prompt', PROMPT)).not.toHaveProperty('blocked')
})
