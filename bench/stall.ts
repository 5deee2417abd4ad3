// How long one agent's decision waits while another sends the largest inputs that the guard takes.
// Usage: npx tsx bench/stall.ts
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { dial } from '../src/server/dial.ts'
import { agentSocketOf } from '../src/server/socket-path.ts'
import { Crowd } from '../test/support/crowd.ts'
import { removeTempDirs } from '../test/support/temp.ts'
import { machine } from './floors.ts'
import { quantile, wallMs } from './measure.ts'

const prose = 'Ferries leave on the hour, from quay 7. '.repeat(200_000)
const rows = Array.from({ length: 150_000 }, (_, id) => ({ id, note: 'Ferries leave on the hour.' }))
const document = { value: randomBytes(60 * 2 ** 20).toString('base64'), base64: true, type: 'application/pdf' }

const INPUTS = {
  '8 MB of text': { method: 'admit', call: { tool: 'read_mail', result: prose } },
  '7 MB of JSON': { method: 'admit', call: { tool: 'read_mail', result: rows } },
  '8 MB of arguments': { method: 'decide', call: { tool: 'send_mail', args: { to: 'pat@example.com', body: prose } } },
  'a document of 60 MiB': { method: 'admit', call: { tool: 'read_mail', parts: [document] } },
}

/** The reply is not parsed, which would hold up this process and so its other agent. */
async function send({ home }: Crowd, line: Buffer): Promise<void> {
  const socket = await dial(agentSocketOf(home))
  await once(socket.end(line).resume(), 'close')
}

console.log(await machine())
const crowd = new Crowd()
try {
  await crowd.start(1)
  const decide = () => crowd.session(0, 'other').decide({ tool: 'clock' })
  await decide()
  for (const [name, { method, call }] of Object.entries(INPUTS)) {
    const line = Buffer.from(`${JSON.stringify({ id: 1, method, params: { session: name, call } })}\n`)
    let isAnswered = false
    const sending = send(crowd, line).finally(() => (isAnswered = true))
    const waits: number[] = []
    while (!isAnswered) waits.push(await wallMs(decide))
    await sending
    const [p50, worst] = [0.5, 1].map((share) => quantile(waits, share).toFixed(1))
    console.log(`${name}: another agent waits ${p50} ms, ${worst} ms at worst`)
  }
} finally {
  await crowd.stop()
  removeTempDirs()
}
