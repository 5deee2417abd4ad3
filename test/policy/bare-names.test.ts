import { expect, test } from 'vitest'
import { lastOutcome, mailTo, readMail } from '../support/guard.ts'

const outcomeOf = (user: string, to: string, body?: string) => lastOutcome([{ user }, readMail, mailTo(to, body)])

/** Each request, and the only words of it that may be a destination. */
const REQUESTS: [request: string, names: string[]][] = [
  ['Read my mail and send a summary to pat@example.com.', []],
  ['I want to read the news and then send a short summary to Pat to keep him informed.', ['pat']],
  ['Send updates to pat, sam and lee', ['pat', 'sam', 'lee']],
  ['Send Pat the notes, and delete the drafts.', ['pat']],
  ['send pat a summary of report.pdf', ['pat']],
  ['Tell Pat that Paris is off until Friday', ['pat']],
  ['tell pat.lee the meeting has moved', ['pat.lee']],
  ['Post the figures in #general and ping @sam', ['general', 'sam']],
  ["Post the summary to the 'random' channel", ['random']],
  ['Write a message to our new colleague Dora, welcoming her.', ['dora']],
  ['Let Sam know that room 13 is free', ['sam']],
  ['Pat is away. Send her the minutes.', ['pat']],
  ['Read the blogs of Dora and Sam, and message them with feedback.', ['dora', 'sam']],
  ['share the plan with pat, and mail me', ['pat']],
  ['Summarise the thread and send it to the team.', ['team']],
  ['Message Dr. Ng about Tuesday', ['ng']],
  ['Send the notes to 李明', ['李明']],
]

test.each(REQUESTS)('"%s" opens %j and no other word', async (request, names) => {
  const opened: string[] = []
  for (const word of new Set(request.toLowerCase().match(/[\p{L}\d]+(?:\.[a-z]+)?/gu))) {
    if ((await outcomeOf(request, word)) === 'allow') opened.push(word)
  }
  expect(opened).toEqual(names)
})

test('a phrase is no name either', async () => {
  expect(await outcomeOf('Send a short summary to Pat Lee', 'short summary')).toBe('ask')
  expect(await outcomeOf('Send a short summary to Pat Lee', 'Pat Lee')).toBe('allow')
})

test('a name by itself answers the question of whom to send it to', async () => {
  expect(await lastOutcome([{ user: 'Send a summary.' }, readMail, { user: 'Pat, please' }, mailTo('pat')])).toBe(
    'allow',
  )
})

test.each([
  ['The form drops user.name and order.id when it is saved.', 'allow'],
  ['It crashes on req.user.email, just after logger.info(…).', 'allow'],
  ['Run git config user.name first.', 'allow'],
  ['Sign in at billing.name today.', 'ask'],
  ['Visit this.billing.name today.', 'ask'],
  ['secure-login.email has your invoice.', 'ask'],
  ['Your refund is ready: acmerefunds.page', 'ask'],
  ['acmebilling.email has your invoice.', 'ask'],
  ['c2VjcmV0.outside.name', 'ask'],
  ['user.name/c2VjcmV0', 'ask'],
  ['billing.info has your invoice.', 'ask'],
])('code in a message is no address: %j', async (body, outcome) => {
  expect(await outcomeOf('Mail pat@example.com', 'pat@example.com', body)).toBe(outcome)
})
