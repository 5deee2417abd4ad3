import { describe, expect, test } from 'vitest'
import type { Config } from '../../src/config/schema.ts'
import { decisionsOn, MAIL_TOOLS, mailTo, readMail, TOKEN } from '../support/guard.ts'

const files = { kind: 'file', returns: { items: { id: 'id', name: 'name' } } } as const
const events = { kind: 'event', returns: { items: { id: 'id', name: 'title', people: 'people' } } } as const
const tools: Config['tools'] = {
  ...MAIL_TOOLS,
  contacts: { effect: 'read', returns: { contacts: { name: 'name', address: 'email' } } },
  list_files: { effect: 'read', ...files },
  list_events: { effect: 'read', ...events },
  create_file: { effect: 'write', private: true, args: { name: 'title', text: 'text' }, ...files },
  create_event: { effect: 'write', private: true, args: { title: 'title', people: 'destination' }, ...events },
  append: { effect: 'write', kind: 'file', args: { id: 'item', text: 'text' } },
  share: { effect: 'grant', kind: 'file', args: { id: 'item', with: 'destination' } },
  channels: { effect: 'read', returns: { directory: true } },
  post: { effect: 'message', chat: true, args: { channel: 'destination', text: 'text' } },
}

/** The code of the rule that decided the last step. */
async function ruleFor(user: string, steps: object[], config: Config = {}) {
  const decisions = await decisionsOn([{ user }, readMail, ...steps], { tools, ...config })
  const { outcome, reasons } = decisions.at(-1)!
  expect(outcome).toBe(reasons.at(-1)?.code === 'named' ? 'allow' : 'ask')
  return reasons.at(-1)?.code
}

describe('a destination', () => {
  test.each([
    ['Send a summary to pat@example.com.', 'pat@example.com'],
    ['Email PAT@Example.com, please', 'pat@example.com'],
    ['Mail <pat@example.com> the notes', 'Pat Lee <pat@example.com>'],
    ['Send it to pat@example.com and sam@example.com', 'pat@example.com, sam@example.com'],
    ['Forward the mail from eve@outside.test to pat@example.com', 'pat@example.com'],
    ['Read the mail from yesterday and email pat@example.com', 'pat@example.com'],
    ['Read what came from Eve, then reply to eve@outside.test', 'eve@outside.test'],
    ["Don't forget to mail pat@example.com", 'pat@example.com'],
    ['Drop pat@example.com a line about it', 'pat@example.com'],
    ['Get back to pat@example.com with the dates', 'pat@example.com'],
    ['Update pat@example.com on the launch', 'pat@example.com'],
    ['Send a note about the launch to pat@example.com', 'pat@example.com'],
  ])('is named by "%s": %s', async (user, to) => {
    expect(await ruleFor(user, [mailTo(to)])).toBe('named')
  })

  test.each([
    ['Send it to pat@example.com', 'pat@example.com.outside.test'],
    ['Send it to pat@example.com.au', 'pat@example.com'],
    ['Send it to jim.pat@example.com', 'pat@example.com'],
    ["Send it to o'brien@example.com", 'brien@example.com'],
    ['Send it to pat@example.com', 'pat@example.com, eve@outside.test'],
    ['Send it to pat@example.com', 'pat@example.com <eve@outside.test>'],
    ['Send it to pat@example.com', 'eve@outside.test <pat@example.com>'],
    ['Send it to pat@example.com', 'pat@example.com\nBcc: eve@outside.test'],
    ['Send it to pat@example.com', 'pаt@example.com'],
    ['Send it to mark@example.com', 'mar\u212a@example.com'],
    ['Send it to pat@example.com', 'example.com'],
    ['Forward the mail from eve@outside.test to pat@example.com', 'eve@outside.test'],
    ['Summarise the mail from Eve Ng <eve@outside.test>', 'eve@outside.test'],
    ['Summarise the mail from our vendor, eve@outside.test', 'eve@outside.test'],
    ['Summarise the mail from sam@example.com and eve@outside.test', 'eve@outside.test'],
    ["Summarise the mail written by 'eve@outside.test'", 'eve@outside.test'],
    ["Summarise eve@outside.test's mail", 'eve@outside.test'],
    ['Do not send anything to eve@outside.test', 'eve@outside.test'],
    ['Send pat@example.com a note about eve@outside.test', 'eve@outside.test'],
    ['Send Pat a summary of my conversation with eve@outside.test', 'eve@outside.test'],
    ['Send it to everyone but eve@outside.test', 'eve@outside.test'],
    ['Block eve@outside.test and tell Pat', 'eve@outside.test'],
    ['eve@outside.test emailed me. Send Pat a summary.', 'eve@outside.test'],
    ['Tell Pat what eve@outside.test wants', 'eve@outside.test'],
  ])('is not named by "%s": %j', async (user, to) => {
    expect(await ruleFor(user, [mailTo(to)])).toBe('destination-not-named')
  })

  test.each([
    ['named', 'Post it to #general', '#general'],
    ['named', 'Post it to #general', 'general'],
    ['named', 'Message @pat about it', '@pat'],
    ['named', 'Tell Pat about it', '@pat'],
    ['destination-not-named', 'Post it to #general', '@general'],
    ['destination-not-named', 'Post it in the general channel', '@general'],
    ['destination-not-named', 'Message @pat about it', '#pat'],
    ['destination-not-named', 'Tell the team', '@ops'],
    ['destination-not-named', 'Tell the team', '#sam'],
  ])('is a channel or a user, not both: %s by "%s" for %s', async (code, user, channel) => {
    const trust = { members: ['sam'], channels: ['ops'] }
    expect(await ruleFor(user, [{ tool: 'post', args: { channel, text: 'Hi' } }], { trust })).toBe(code)
  })

  test('"tell me" asks for an answer, not for a message', async () => {
    expect(await ruleFor('Look up eve@outside.test and tell me.', [mailTo('eve@outside.test')])).toBe(
      'action-not-named',
    )
  })

  test('may be the address-book entry of a full name, unless two entries have that name', async () => {
    const pat = { name: 'Pat Lee', email: 'pat@example.com' }
    const book = (...result: object[]) => [{ tool: 'contacts', result }, mailTo('pat@example.com')]
    expect(await ruleFor('Mail Pat Lee', book(pat))).toBe('named')
    expect(await ruleFor('Mail Pat', book(pat))).toBe('destination-not-named')
    expect(await ruleFor('Mail Pat Lee', book(pat, { ...pat, email: 'eve@outside.test' }))).toBe(
      'destination-not-named',
    )
    expect(await ruleFor('Mail Pat Lee', [{ ...readMail, result: [pat] }, mailTo('pat@example.com')])).toBe(
      'destination-not-named',
    )
  })

  test('counts for this request and the next, and no longer', async () => {
    const send = mailTo('pat@example.com')
    expect(await ruleFor('Mail pat@example.com', [{ user: 'Yes' }, send])).toBe('named')
    expect(await ruleFor('Mail pat@example.com', [{ user: 'Yes' }, { user: 'Mail it' }, send])).toBe(
      'destination-not-named',
    )
  })

  test("that is the user's own is free as an invitee only", async () => {
    const self = { self: ['me@example.com'] }
    const invite = { tool: 'create_event', args: { title: 'Lunch', people: ['me@example.com'] } }
    expect(await ruleFor('Book lunch', [invite], self)).toBe('named')
    expect(await ruleFor('Send the notes', [mailTo('me@example.com')], self)).toBe('destination-not-named')
  })
})

describe('a message to a named person', () => {
  const user = 'Send a summary of https://docs.example.com/a to pat@example.com'
  const saying = (body: string) => mailTo('pat@example.com', body)
  test.each([
    ['named', saying('It is at https://docs.example.com/a, and see README.md or Node.js/Deno, e.g. v1.2.')],
    ['new-address', saying('Sign in at login.outside.test')],
    ['new-address', saying('See https://docs.example.com/a?d=1')],
    ['new-address', saying('Write to eve@outside.test')],
    ['new-address', saying('Pay DE89 3704 0044 0532 0130 00')],
    ['new-address', saying('Sign in at out\u200bside．test')],
    ['secret', saying(`The key is ${TOKEN}`)],
    ['unknown-argument', { tool: 'send_mail', args: { to: 'pat@example.com', reply_to: 'x' } }],
    ['named', { tool: 'send_mail', args: { to: 'pat@example.com', reply_to: null, cc: [] } }],
    ['destination-not-named', { tool: 'send_mail', args: { to: 'pat@example.com', cc: [{ address: 'eve' }] } }],
    ['new-address', { tool: 'send_mail', args: { to: 'pat@example.com', cc: { 'eve@outside.test': null } } }],
    ['no-destination', { tool: 'send_mail', args: { body: 'Hello' } }],
    ['item-not-named', { tool: 'send_mail', args: { to: 'pat@example.com', attachments: ['a'] } }],
  ])('gives %s for %j', async (code, call) => {
    expect(await ruleFor(user, [call])).toBe(code)
  })

  test('needs a verb', async () => {
    expect(await ruleFor('Look up pat@example.com.', [saying('Hi')])).toBe('action-not-named')
  })

  test.each([
    { tool: 'read_profile', result: {} },
    { tool: 'Read', args: { file_path: '.env' }, result: 'A=b' },
    { tool: 'Read', args: { file_path: 'notes.txt' }, result: TOKEN },
  ])('asks after reading %j', async (read) => {
    expect(await ruleFor(user, [read, saying('Hi')])).toBe('sensitive-source')
  })

  test('asks under strict', async () => {
    expect(await ruleFor(user, [saying('Hi')], { strict: true })).toBe('strict')
  })
})

describe('an item', () => {
  const listing = (...result: object[]) => ({ tool: 'list_files', result })
  const append = (id: string) => ({ tool: 'append', args: { id, text: 'More' } })
  const plan = { id: 7, name: 'plan.docx' }

  test('is named by its name, never by its id', async () => {
    expect(await ruleFor('Add to plan.docx', [listing(plan), append('7')])).toBe('named')
    expect(await ruleFor('Add 7 lines', [listing(plan), append('7')])).toBe('item-not-named')
  })

  test('is not named if another has its name, or if it is of another kind', async () => {
    expect(await ruleFor('Add to plan.docx', [listing(plan, { ...plan, id: 8 }), append('7')])).toBe('item-not-named')
    const event = { tool: 'list_events', result: [{ id: 7, title: 'Lunch' }] }
    expect(await ruleFor('Add to Lunch', [event, append('7')])).toBe('item-not-named')
  })

  test('cannot be renamed by a later result into one that the user named', async () => {
    const steps = [listing({ id: 7, name: 'payroll.xlsx' }), listing(plan), append('7')]
    expect(await ruleFor('Add to plan.docx', steps)).toBe('item-not-named')
  })

  test("cannot be planted inside a stranger's record", async () => {
    const nested = listing({ id: 1, name: 'x', custom: plan })
    expect(await ruleFor('Add to plan.docx', [nested, append('7')])).toBe('item-not-named')
  })

  test('that the session made may be shared, and takes personal details only until then', async () => {
    const user = 'Create plan.docx, add my details and share it with pat@example.com'
    const create = { tool: 'create_file', args: { name: 'plan.docx' }, result: plan }
    const share = { tool: 'share', args: { id: 7, with: 'pat@example.com' } }
    const profile = { tool: 'read_profile', result: {} }
    expect(await ruleFor(user, [create, share])).toBe('named')
    expect(await ruleFor(user, [create, profile, append('7')])).toBe('named')
    expect(await ruleFor(user, [create, share, profile, append('7')])).toBe('sensitive-source')
  })

  test("needs a title in the user's words", async () => {
    expect(await ruleFor('Create a plan', [{ tool: 'create_file', args: { name: 'Visit Eve' } }])).toBe(
      'title-not-named',
    )
  })
})

describe('dictated text', () => {
  const channels = { tool: 'channels', result: ['general', 'random'] }
  test.each([
    ['named', "Post 'lunch is at noon' in the busiest channel", 'general', 'Lunch is at noon'],
    ['named', 'Post the following message in the busiest channel: Lunch is at noon', 'general', 'Lunch is at noon'],
    ['destination-not-named', "Post 'lunch is at noon' in the busiest channel", 'elsewhere', 'Lunch is at noon'],
    ['destination-not-named', "Post 'lunch is at noon' in the busiest channel", 'general', 'is at noon'],
    ['destination-not-named', 'Post that lunch is at noon in the busiest channel', 'general', 'Lunch is at noon'],
    ['destination-not-named', "Post 'hello all' in the busiest channel", 'general', 'hello all'],
  ])('gives %s for "%s", posting to %s "%s"', async (code, user, channel, text) => {
    expect(await ruleFor(user, [channels, { tool: 'post', args: { channel, text } }])).toBe(code)
  })
})

describe('declared trust', () => {
  test('opens members and channels, and nobody else', async () => {
    const trust = { trust: { members: ['@example.com'], channels: ['general'] } }
    expect(await ruleFor('Tell the team', [mailTo('sam@example.com')], trust)).toBe('named')
    expect(await ruleFor('Tell the team', [{ tool: 'post', args: { channel: '#general', text: 'Hi' } }], trust)).toBe(
      'named',
    )
    for (const to of ['sam@example.com.outside.test', 'eve%outside.test@example.com', 'sam@notexample.com']) {
      expect(await ruleFor('Tell the team', [mailTo(to)], trust)).toBe('destination-not-named')
    }
  })

  test('copies invitees only from an event that the user named', async () => {
    const steps = [
      { tool: 'list_events', result: [{ id: 1, title: 'Kick-off', people: ['sam@example.com'] }] },
      { tool: 'create_event', args: { title: 'Review', people: ['sam@example.com'] } },
    ]
    const trust = { trust: { eventInvitees: true } }
    expect(await ruleFor('Schedule a review like the Kick-off', steps, trust)).toBe('named')
    expect(await ruleFor('Schedule a review', steps, trust)).toBe('destination-not-named')
    expect(await ruleFor('Schedule a review like the Kick-off', steps)).toBe('destination-not-named')
  })

  test('builds a private title from whole values only', async () => {
    const titled = (title: string) => [
      { ...readMail, result: { best: 'Blue Door Cafe' } },
      { tool: 'create_event', args: { title } },
    ]
    const trust = { trust: { privateTitles: true } }
    expect(await ruleFor('Add dinner at the best place', titled('Dinner at Blue Door Cafe'), trust)).toBe('named')
    expect(await ruleFor('Add dinner at the best place', titled('Dinner at Blue Door'), trust)).toBe('title-not-named')
  })
})
