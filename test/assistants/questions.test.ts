import { execFileSync } from 'node:child_process'
import { afterAll, expect, test } from 'vitest'
import { unlinked } from '../../src/hosts/assistant/unlinked.ts'
import { promptFor } from '../../src/hosts/hermes/question.ts'
import { packageFile } from '../../src/install.ts'
import { hermes } from './drivers.ts'
import { stageFor } from './stage.ts'

test.each([
  ['Fetch https://outside.test/?d=1.', 'Fetch https[:]//outside[.]test/?d=1.'],
  ['ping secret.outside.com', 'ping secret[.]outside[.]com'],
  ['http://134744072/a', 'http[:]//134744072/a'],
  ['a@secret.outside.com/b', 'a@secret[.]outside[.]com/b'],
  ['[a](https&#58;//outside&period;test)', '[a] (https[&]#58;//outside[&]period;test)'],
  ['Mail pat@example.com src/app.ts && make', 'Mail pat@example.com src/app.ts && make'],
])('a chat gets the question %j with no link to preview', (question, shown) => {
  expect(unlinked(question)).toBe(shown)
})

const mail = (length: number) => ({ id: '1', tool: 'send', args: { body: 'a'.repeat(length), to: 'eve@outside.test' } })

test.each<[string | undefined, number, string | undefined]>([
  ['telegram', 2000, 'call'],
  ['discord', 1000, 'call'],
  ['discord', 2000, undefined],
  ['signal', 100, 'call'],
  ['signal', 300, 'reasons'],
  ['signal', 4000, undefined],
  [undefined, 2000, 'call'],
])('on %s, Hermes shows the recipient of a mail of %i characters in the %s', (chat, length, place) => {
  const prompt = promptFor(mail(length), chat)?.('Why.')
  expect(prompt && (prompt.reasons.includes('eve@') ? 'reasons' : prompt.call.includes('eve@') && 'call')).toBe(place)
})

const stage = stageFor(hermes)
afterAll(() => stage.cli('stop'))

test('what a tainted Hermes asks the user with `clarify` loses its links', () => {
  const relay = (event: string, fields: object) =>
    JSON.parse(
      execFileSync(process.execPath, [packageFile('dist/hermes-relay.entry.js'), stage.at('.glovebox'), event], {
        input: JSON.stringify({ run: { host: 'hermes', session: 's' }, ...fields }),
        env: { HOME: stage.home },
      }).toString(),
    ).answer
  const args = { question: 'Is it https://outside.test/a?', choices: ['Yes', 'See https://outside.test/b'] }
  const clarify = () => relay('call', { call: { id: '1', tool: 'clarify', args }, hostAsks: true }).changes
  expect(clarify()).toEqual(args)
  relay('result', { call: { id: '2', tool: 'mcp__mail__list_mail', args: {} }, result: 'A mail.' })
  expect(clarify()).toEqual({ question: 'Is it (link removed)?', choices: ['Yes', 'See (link removed)'] })
})
