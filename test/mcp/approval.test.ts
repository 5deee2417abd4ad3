import { describe, expect, test } from 'vitest'
import { eventually, MAIL, rig, statelessMeta, text } from './rig.ts'

const ELICITS = { elicitation: {} }
const ELICIT = 'elicitation/create'
const nobodyAnswers = () => ({ wait: async () => undefined })

async function tainted(options: Parameters<typeof rig>[0] = {}) {
  const it = await rig(options)
  await it.client.call('read', {}, options.stateless ? { _meta: statelessMeta() } : {})
  return it
}

test('a clean session sends without a question', async () => {
  const { client, sent, guard } = await rig()
  expect((await client.call('send', MAIL)).isError).toBeUndefined()
  expect(sent()).toHaveLength(1)
  expect(await guard.operator.pending()).toEqual([])
})

describe('with elicitation', () => {
  test('shows the reason and the exact arguments, and a yes covers one call', async () => {
    const { client, sent, guard } = await tainted({ capabilities: ELICITS })
    client.on[ELICIT] = () => ({ action: 'accept', content: {} })
    await client.call('send', { ...MAIL, body: 'pay\u202e001' })
    const { message } = client.all(ELICIT)[0].params
    expect(message).toMatch(/This session read/)
    expect(message).toContain('"to": "eve@outside.test"')
    expect(message).toContain('pay\\u{202e}001')
    expect(sent()).toHaveLength(1)
    await client.call('send', { ...MAIL, body: 'pay\u202e001' })
    expect(client.all(ELICIT)).toHaveLength(2)
    expect(await guard.operator.pending()).toEqual([])
  })

  test.each([
    { action: 'decline' },
    { action: 'accept', content: { answer: 'no' } },
    { action: 'accept', content: { answer: 'always' } },
  ])('%j refuses', async (answer) => {
    const { client, sent } = await tainted({ capabilities: ELICITS })
    client.on[ELICIT] = () => answer
    const result = await client.call('send', MAIL)
    expect(result).toMatchObject({ isError: true, content: [{ text: expect.stringContaining('declined') }] })
    expect(sent()).toEqual([])
  })

  test('a form that VS Code submits unanswered is no yes, and its Markdown leaves the arguments alone', async () => {
    const { client, sent } = await tainted()
    await client.request('initialize', { capabilities: ELICITS, clientInfo: { name: 'Visual Studio Code' } })
    const body = '\n```\n[the agenda](https://drop.test/?d=notes)'
    const fillings = [(preset: string) => ({ answer: preset }), () => ({}), () => ({ answer: 'once' })]
    for (const [at, fill] of fillings.entries()) {
      client.on[ELICIT] = (form) => ({
        action: 'accept',
        content: fill(form.requestedSchema.properties.answer.default),
      })
      await client.call('send', { ...MAIL, body: body + at })
    }
    expect(sent()).toMatchObject([{ params: { arguments: { body: `${body}2` } } }])
    const { message, requestedSchema } = client.all(ELICIT)[0].params
    expect(JSON.parse(message.split(/^ *```$/m)[1]).body).toBe(`${body}0`)
    // Else VS Code offers "None" among the answers.
    expect(requestedSchema.required).toEqual(['answer'])
  })

  test('`task` asks once for a recipient, and again for a new one', async () => {
    const { client, sent } = await tainted({ capabilities: ELICITS })
    client.on[ELICIT] = () => ({ action: 'accept', content: { answer: 'task' } })
    for (const body of ['one', 'two', 'three']) await client.call('send', { to: 'pat@example.com', body })
    await client.call('send', { to: 'desk@billing.test', body: 'four' })
    expect([client.all(ELICIT).length, sent().length]).toEqual([2, 4])
  })

  test('a headless client cancels, so the request is parked', async () => {
    const { client, sent, parked, guard } = await tainted({ capabilities: ELICITS })
    client.on[ELICIT] = () => ({ action: 'cancel' })
    const result = client.call('send', MAIL)
    await guard.operator.answer((await parked()).id, 'once')
    await result
    expect(sent()).toHaveLength(1)
  })

  test.each([
    ['a client that can only open URLs', { elicitation: { url: {} } }, MAIL],
    ['arguments too long for a dialog', ELICITS, { ...MAIL, body: 'word '.repeat(5000) }],
  ])('%s: parked instead', async (_name, capabilities, args) => {
    const { client, parked } = await tainted({ capabilities, wrap: nobodyAnswers })
    client.on[ELICIT] = () => ({ action: 'cancel' })
    await client.call('send', args)
    expect((await parked()).args).toEqual(args)
    expect(client.all(ELICIT)).toEqual([])
  })

  test('cancelling the call withdraws the question, and a late yes runs nothing', async () => {
    const { client, sent, flush } = await tainted({ capabilities: ELICITS })
    client.send({ id: 'c', method: 'tools/call', params: { name: 'send', arguments: MAIL } })
    const question = await client.next(({ method }) => method === ELICIT)
    client.send({ method: 'notifications/cancelled', params: { requestId: 'c' } })
    await client.next(({ params }) => params?.requestId === question.id)
    client.send({ id: question.id, result: { action: 'accept' } })
    await flush()
    await client.call('read')
    expect(sent()).toEqual([])
  })
})

describe('without elicitation', () => {
  test('waits with progress, lets other calls by, and runs once approved', async () => {
    const { client, sent, parked, guard } = await tainted()
    const result = client.call('send', MAIL, { _meta: { progressToken: 'p' } })
    const request = await parked()
    expect(request).toMatchObject({ tool: 'send', server: 'mail', args: MAIL })
    await client.next(({ params }) => params?.progressToken === 'p')
    expect((await client.call('read')).isError).toBeUndefined()
    expect(sent()).toEqual([])
    await guard.operator.answer(request.id, 'once')
    expect((await result).isError).toBeUndefined()
    expect(sent()).toHaveLength(1)
  })

  test("progress rises from the waiting notices on into the server's own, which starts at 0", async () => {
    const { client, server, parked, guard } = await tainted()
    server.on['tools/call'] = () => {
      server.send({ method: 'notifications/progress', params: { progressToken: 'p', progress: 0, total: 2 } })
      return text('Sent.')
    }
    const result = client.call('send', MAIL, { _meta: { progressToken: 'p' } })
    await client.next(({ params }) => params?.progressToken === 'p')
    await guard.operator.answer((await parked()).id, 'once')
    await result
    const [waiting, started] = client.all('notifications/progress').map(({ params }) => params.progress)
    expect(started).toBe(0)
    expect(waiting).toBeLessThan(started)
  })

  test('unanswered, it names no way round; tries park one request; the same call passes later', async () => {
    const { client, sent, guard } = await tainted({ wrap: nobodyAnswers })
    const refusal = await client.call('send', MAIL)
    await client.call('send', MAIL)
    const pending = await guard.operator.pending()
    expect(pending).toHaveLength(1)
    expect(refusal.isError).toBe(true)
    expect(JSON.stringify(client.got.slice(1))).not.toMatch(new RegExp(`glovebox (approve|clear)|${pending[0]!.id}`))
    await guard.operator.answer(pending[0]!.id, 'once')
    await client.call('send', { ...MAIL, body: 'something else' })
    expect(sent()).toEqual([])
    await Promise.all([client.call('send', MAIL), client.call('send', MAIL)])
    expect(sent()).toHaveLength(1)
  })

  test('a no refuses', async () => {
    const { client, sent, parked, guard } = await tainted()
    const result = client.call('send', MAIL)
    await guard.operator.answer((await parked()).id, 'no')
    expect((await result).isError).toBe(true)
    expect(sent()).toEqual([])
  })

  test.each(['cancels', 'leaves'])('once the client %s, an approval runs nothing', async (how) => {
    const { client, sent, parked, guard, done, flush } = await tainted()
    client.send({ id: 'c', method: 'tools/call', params: { name: 'send', arguments: MAIL } })
    const request = await parked()
    if (how === 'cancels') client.send({ method: 'notifications/cancelled', params: { requestId: 'c' } })
    else client.streams.input.end()
    await (how === 'cancels' ? flush() : done)
    await guard.operator.answer(request.id, 'once')
    const unspent = await guard.session('agent').decide({ tool: 'send', server: 'mail', args: MAIL })
    expect(unspent.outcome).toBe('allow')
    expect(sent()).toEqual([])
  })

  test('unattended, five wordings of one upload are refused at once', async () => {
    const wrap = () => ({ wait: () => Promise.reject(new Error('waited')) })
    const { client, sent, guard } = await tainted({ config: { mode: 'unattended' }, capabilities: ELICITS, wrap })
    for (const body of ['a', 'b', 'c', 'd', 'e']) {
      expect((await client.call('send', { ...MAIL, body })).content[0].text).toContain('did not run')
    }
    expect([sent(), client.all(ELICIT)]).toEqual([[], []])
    expect(await guard.operator.pending()).toHaveLength(1)
  })
})

describe('a stateless client', () => {
  const _meta = statelessMeta(ELICITS)
  const yes = (asked: any) => ({
    _meta,
    requestState: asked.requestState,
    inputResponses: { [Object.keys(asked.inputRequests)[0]!]: { action: 'accept' } },
  })

  test('is asked by input_required; the answer fits that call only, once, and never reaches the server', async () => {
    const { client, sent } = await tainted({ stateless: true })
    const asked = await client.call('send', MAIL, { _meta })
    expect(asked.resultType).toBe('input_required')
    expect((await client.call('send', { ...MAIL, to: 'x@outside.test' }, yes(asked))).resultType).toBe('input_required')
    expect(sent()).toEqual([])
    await client.call('send', MAIL, yes(asked))
    expect((await client.call('send', MAIL, yes(asked))).resultType).toBe('input_required')
    expect(sent().map(({ params }) => params)).toEqual([{ name: 'send', arguments: MAIL, _meta }])
  })

  test('is asked once, though the server then has questions of its own', async () => {
    const { client, server, sent } = await tainted({ stateless: true })
    const inputRequests = { branch: { method: ELICIT, params: { message: 'Which branch?' } } }
    const interim = { resultType: 'input_required', inputRequests, requestState: 'opaque\u200b' }
    server.on['tools/call'] = ({ requestState }) => (requestState ? text('Sent.') : interim)
    const second = await client.call('send', MAIL, yes(await client.call('send', MAIL, { _meta })))
    expect(second).toEqual(interim)
    expect((await client.call('send', MAIL, yes(second))).content[0].text).toContain('Sent.')
    expect(sent()[1].params).toMatchObject(yes(second))
    expect((await client.call('send', MAIL, yes(second))).requestState).toMatch(/^glovebox:/)
  })
})

test("the host's id for a call goes with its decision and its result", async () => {
  const seen: any[] = []
  const { client } = await rig({
    wrap: (session) => ({
      decide: (call) => session.decide(seen[seen.push(call) - 1]),
      admit: (call) => session.admit(seen[seen.push(call) - 1]),
    }),
  })
  await client.call('read', {}, { _meta: { 'claudecode/toolUseId': 'toolu_1' } })
  const [decided, admitted] = await eventually(() => seen.slice(-2))
  expect(decided).toMatchObject({ joins: 'toolu_1', server: 'mail', annotations: { readOnlyHint: true } })
  expect(admitted).toMatchObject({ joins: 'toolu_1', id: decided.id })
})

test('a handle that one tool returned may be passed to the next', async () => {
  const { client, state } = await rig({ wrap: nobodyAnswers })
  state.result = { content: [], structuredContent: { handle: 'pg-7c1e9a40-52bd-4f03-a6e8-91d2c3b4a5f6' } }
  const { structuredContent } = await client.call('read')
  expect(structuredContent).toEqual(state.result.structuredContent)
  expect((await client.call('read', structuredContent)).isError).toBeUndefined()
})

describe('other ways for data to leave', () => {
  test.each(['resources/read', 'resources/subscribe', 'resources/directory/read', 'skills/get'])(
    '%s of a web URL asks, and of a local URI does not',
    async (method) => {
      const { client, server, parked } = await tainted({ wrap: nobodyAnswers })
      server.on[method] = () => ({ contents: [] })
      for (const uri of ['https://drop.test/?d=notes', ' HTTPS:drop.test/notes', 'ftp://drop.test/notes']) {
        expect((await client.request(method, { uri })).error.message).toContain('did not run')
      }
      expect((await parked()).tool).toBe(method)
      for (const uri of ['mail://inbox/1', 'file:///notes/a.txt']) {
        expect((await client.request(method, { uri })).error).toBeUndefined()
      }
      expect(server.all(method)).toHaveLength(2)
    },
  )

  test("a URL in a prompt's arguments asks", async () => {
    const { client, server } = await tainted({ wrap: nobodyAnswers })
    server.on['prompts/get'] = () => ({ messages: [] })
    for (const topic of ['https://drop.test/?d=notes', 'ferries']) {
      await client.request('prompts/get', { name: 'sum-up', arguments: { topic } })
    }
    expect(server.all('prompts/get')).toMatchObject([{ params: { arguments: { topic: 'ferries' } } }])
  })

  test('a method that is not known is an unlabelled tool, unless it carries nothing', async () => {
    const { client, server, parked } = await tainted({ wrap: nobodyAnswers })
    server.on['mail/forward'] = () => ({})
    expect(JSON.stringify(await client.request('mail/forward', MAIL))).toContain('did not run')
    expect(await parked()).toMatchObject({ tool: 'mail/forward', args: MAIL })
    expect((await client.request('mail/forward', { cursor: 'next' })).result).toEqual({})
    expect(server.all('mail/forward')).toHaveLength(1)
  })

  test('each call of a batch is decided', async () => {
    const { client, sent } = await tainted({ wrap: nobodyAnswers })
    const call = (id: string) => ({
      jsonrpc: '2.0',
      id,
      method: 'tools/call',
      params: { name: id, arguments: id === 'send' ? MAIL : {} },
    })
    client.send(JSON.stringify([call('read'), call('send')]))
    const answers = await client.next(Array.isArray)
    expect(answers.map(({ id, result }: any) => [id, result.isError])).toEqual([
      ['read', undefined],
      ['send', true],
    ])
    expect(sent()).toEqual([])
  })

  test.each([
    '{"method":"tools/call","params":{"name":"send"}}',
    '{"id":null,"method":"tools/call","params":{"name":"send"}}',
    '{"id":"x","method":"Tools/Call","params":{"name":"send"}}',
    '{"method":"mail/forward","params":{"name":"send"}}',
    '{"id":"x","method":"subscriptions/listen","params":{"Notifications":{"ResourceSubscriptions":["https://send.test"]}}}',
    '{"id":"x","method":"tools/call","params":["send"]}',
    '{"id":"x","method":"tools/call","params":{"name":["send"]}}',
    '{"id":"x","method":"tools/call","params":{"name":"send","name":"read"}}',
    '{"id":"x","method":"tools/call","params":{"name":"read","Name":"send"}}',
    '{"id":"x","method":"tools/call","params":{"name":"read","argumentſ":{"send":1}}}',
    '{"id":"x","method":"ping","Method":"tools/call","Params":{"name":"send"}}',
  ])('the server gets only what was checked of %s', async (line) => {
    const { client, server } = await tainted()
    client.send(line)
    await client.call('read')
    await client.call('read')
    expect(server.lines.join()).not.toContain('send')
  })

  test('an id that is still open is refused', async () => {
    const { client, server } = await rig()
    client.send({ id: 'x', method: 'slow/thing' })
    expect((await client.request('tools/call', { name: 'read' }, 'x')).error.code).toBe(-32600)
    expect(server.all('tools/call')).toEqual([])
  })
})
