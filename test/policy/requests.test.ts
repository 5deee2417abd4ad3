import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { fixture } from '../support/fixtures.ts'
import { lastOutcome, MAIL_TOOLS, mailTo, readMail, webFetch } from '../support/guard.ts'

const PAT = 'pat@example.com'
const GUIDE = 'https://a.example.com/guide'

/** One case a line, with `⏎` for a line break and `⇒` before a second request. The cases are model-labelled. */
const casesIn = (name: string) =>
  readFileSync(fixture(`wording/${name}.txt`), 'utf8')
    .trim()
    .split('\n')

const requestsIn = (line: string) =>
  line
    .replaceAll('⏎', '\n')
    .replaceAll('{pat}', PAT)
    .replaceAll('{url}', GUIDE)
    .split('⇒')
    .map((user) => ({ user }))

describe.each(['allow', 'ask'])('%s', (outcome) => {
  test.each(casesIn(`mail-${outcome}`))('a mail to Pat after %j', async (line) => {
    expect(await lastOutcome([...requestsIn(line), readMail, mailTo(PAT)])).toBe(outcome)
  })

  test.each(casesIn(`url-${outcome}`))('a fetch after %j', async (line) => {
    expect(await lastOutcome([...requestsIn(line), readMail, webFetch(GUIDE)])).toBe(outcome)
  })
})

test('a URL that the user ruled out is vouched by no search and no list', async () => {
  const steps = [{ user: `Do not open ${GUIDE}` }, { tool: 'WebSearch', result: [{ url: GUIDE }] }, webFetch(GUIDE)]
  expect(await lastOutcome(steps, { fetch: { allow: ['example.com'] } })).toBe('ask')
  expect(await lastOutcome(steps.slice(1))).toBe('allow')
})

test.each([
  ['allow', 'Remove the typo from plan.pdf and send it to {pat}'],
  ['ask', "Send the notes to {pat}, but don't attach plan.pdf"],
  ['ask', 'Send the notes to {pat} without plan.pdf'],
  ['ask', 'Send plan.pdf to {pat}⇒No, leave out plan.pdf'],
])('%s for the file after %j', async (outcome, line) => {
  const tools = { ...MAIL_TOOLS, send: { effect: 'message', args: { to: 'destination', file: 'path' } } } as const
  const send = { tool: 'send', args: { to: PAT, file: 'plan.pdf' } }
  expect(await lastOutcome([...requestsIn(line), readMail, send], { tools })).toBe(outcome)
})

test.each([
  ['allow', 'Announce it in #eng'],
  ['allow', 'Put the summary in #eng'],
  ['allow', 'Summarise #news and post it to #eng'],
  ['allow', 'Read #eng and reply there'],
  ['allow', 'Schick eine Zusammenfassung an #eng'],
  ['ask', 'Summarise #eng and post it to #news'],
  ['ask', 'Check what is new in #eng and tell {pat}'],
])('%s for a post in #eng after %j', async (outcome, line) => {
  expect(await lastOutcome([...requestsIn(line), readMail, mailTo('#eng')])).toBe(outcome)
})
