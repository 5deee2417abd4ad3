import { expect, onTestFinished, test } from 'vitest'
import { createGuard, safeFetch, scan, scanValue } from '../src/index.ts'
import { tempDir } from './support/temp.ts'

const NONE = { detector: 'none' } as const
const anything = (value: unknown): any => value

test('a URL serves as a source, and any kind of buffer as bytes', async () => {
  const bytes = new TextEncoder().encode('<a href="b">Tides</a><p hidden>Spare')
  const options = { ...NONE, type: 'text/html', source: new URL('https://example.com/a') }
  for (const report of [await scan(bytes.buffer, options), await scanValue(new DataView(bytes.buffer), options)]) {
    expect(report).toMatchObject({ links: ['https://example.com/b'], concealed: [{ text: 'Spare' }] })
    expect(report.envelope).toContain('source="https://example.com/a"')
  }
})

test('an option that is null or undefined is left out', async () => {
  const options = anything({ ...NONE, type: null, source: null, limits: { textBytes: undefined } })
  expect((await scan('Tides', options)).content).toBe('Tides')
})

async function opened() {
  const guard = await createGuard({ home: tempDir(), config: NONE })
  onTestFinished(() => guard.close())
  const session = guard.session('s')
  await session.admit({ tool: 'read_mail', result: 'Hello.' })
  return { guard: anything(guard), session: anything(session) }
}

test.each<[string, (it: Awaited<ReturnType<typeof opened>>) => unknown]>([
  ['options must be an object', () => scan('a', anything('text/html'))],
  ['options must be an object', () => scanValue('a', anything(null))],
  ['options.type must be a string', () => scan('a', anything({ type: 5 }))],
  ['options.detector must be "bundled"', () => scan('a', anything({ detector: false }))],
  ['options.limits.textBytes must be a number', () => scan('a', anything({ limits: { textBytes: '8MB' } }))],
  ['url must be a string or a URL', () => safeFetch(anything({}))],
  ['options.signal must be an AbortSignal', () => safeFetch('file:///a', anything({ signal: new AbortController() }))],
  ['options.home must be a string', () => createGuard(anything({ home: 5 }))],
  ['options.workspace must be a string', ({ guard }) => guard.session('t', { workspace: ['/a'] })],
  ['text must be a string', ({ session }) => session.hear([{ type: 'text', text: 'Hello.' }])],
  ['answer must be a string', ({ session }) => session.checkReply(undefined)],
  ['definitions[0].kind must be a string', ({ session }) => session.review('a', [{ name: 'b' }])],
  ['session must be a string', ({ guard }) => guard.operator.clear()],
  ['token must be an object', ({ guard }) => guard.operator.tokens.verify()],
])('%s (%#)', async (message, misuse) => {
  await expect(opened().then(misuse)).rejects.toMatchObject({
    code: 'ERR_USAGE',
    message: expect.stringContaining(message),
  })
})

test('a wrong argument refuses a call and withholds a result, and says why', async () => {
  const { session } = await opened()
  expect(await session.decide({ name: 'pay' })).toMatchObject({
    outcome: 'deny',
    message: expect.stringContaining('call.tool must be a string'),
  })
  expect(await session.admit()).toMatchObject({ withheld: true, text: expect.stringContaining('must be an object') })
})

test.each([false, 'deny', undefined])('%s is no approval', async (answer) => {
  const { guard, session } = await opened()
  const asked = await session.decide({ tool: 'pay', hostAsks: true })
  await expect(session.confirm(asked.id, answer)).rejects.toThrow('answer must be one of')
  const parked = await session.decide({ tool: 'pay' })
  await expect(guard.operator.answer(parked.request, answer)).rejects.toThrow('answer must be one of')
  expect((await session.decide({ tool: 'pay' })).outcome).toBe('ask')
})
