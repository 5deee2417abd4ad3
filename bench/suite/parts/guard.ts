import assert from 'node:assert/strict'
import type { Call, Outcome } from '../../../src/guard/api.ts'
import { record } from '../documents.ts'
import { openWays, type Steps } from '../interfaces.ts'
import { configure, large } from '../stage.ts'
import { compare, sizeOf } from '../table.ts'
import { filling, madeSentence, paragraph, phrase, prose, sentence } from '../words.ts'

configure({
  tools: {
    read_mail: { effect: 'read' },
    send_mail: { effect: 'message', args: { to: 'destination', body: 'text' } },
  },
})

const LONG = large(100_000)
const HUGE = large(500_000)

const request = () => `${madeSentence()} Send a summary to pat@example.com.`
const shell = (command: string): Call => ({ tool: 'Bash', args: { command } })

const CALLS: [what: string, Outcome, () => Call][] = [
  [
    'mail to a named person',
    'allow',
    () => ({ tool: 'send_mail', args: { to: 'pat@example.com', body: madeSentence() } }),
  ],
  [
    'a fetch that asks',
    'ask',
    () => ({ tool: 'WebFetch', args: { url: phrase('https://outside.test/{n}') }, hostAsks: true }),
  ],
  ['a confined pipeline', 'confine', () => shell(phrase('cd web && npm run {do} 2>&1 | tail -{n}'))],
  [`a here-document of ${sizeOf(LONG)}`, 'allow', () => shell(`cat > notes.txt <<'EOF'\n${prose(LONG)}\nEOF`)],
]

const RESULTS: [what: string, () => unknown][] = [
  ['a sentence', sentence],
  ['50 JSON records', () => Array.from({ length: 50 }, record)],
  [`${sizeOf(HUGE)} of prose`, () => prose(HUGE)],
]

const answer = (bytes: number) =>
  filling(bytes, () => `${paragraph()} ![](https://outside.test/${phrase('{n}')}.png)\n\n`).join('')

const { ways, close } = await openWays()
const options = { host: 'claude-code', workspace: process.cwd(), confines: true }
let sessions = 0

/** Each row has a tainted session of its own. Only `checkReply` writes nothing. */
async function throughAll<Input>(what: string, input: () => Input, step: (session: Steps, input: Input) => unknown) {
  for (const { name, session: open, floor } of ways) {
    const session = await open(`session ${++sessions}`, options)
    await session.hear(request())
    await session.admit({ tool: 'read_mail', result: 'Lunch is at noon.' })
    await compare(what, { [name]: (given: Input) => step(session, given) }, floor(!what.startsWith('checkReply')), {
      input,
      least: 2,
      ms: 400,
    })
  }
}

await throughAll('hear: a request', request, (session, text) => session.hear(text))
for (const [what, outcome, input] of CALLS) {
  await throughAll(`decide: ${what}`, input, async (session, call) => {
    const decision = await session.decide(call)
    assert.equal(decision.outcome, outcome, decision.message)
  })
}
for (const [what, input] of RESULTS) {
  await throughAll(`admit: ${what}`, input, async (session, result) => {
    const { external, withheld } = await session.admit({ tool: 'read_mail', result })
    assert(external && !withheld)
  })
}
for (const size of [1000, LONG]) {
  await throughAll(
    `checkReply: ${sizeOf(size)}, with images`,
    () => answer(size),
    async (session, text) => assert(!(await session.checkReply(text)).includes('![](https:')),
  )
}
await close()
