import { setTimeout as sleep } from 'node:timers/promises'
import { DEFAULT_LIMITS } from '../../../src/limits.ts'
import { memoryOf, wallMs } from '../../measure.ts'
import { FORMATS, mail } from '../documents.ts'
import { httpSession, postBytes, serve } from '../interfaces.ts'
import { configure, large, listening, script, settings } from '../stage.ts'
import { bar, row, sizeOf } from '../table.ts'
import { sentence } from '../words.ts'

const STARTED_BAR_MB = 150
const PEAK_BAR_MB = 1500

const [textBytes, documentBytes] = [large(DEFAULT_LIMITS.textBytes), large(DEFAULT_LIMITS.documentBytes)]
const { Text, HTML, JSON: Json, Mail, PDF } = FORMATS

const LARGEST: [what: string, type: string, make: () => string | Buffer][] = [
  ['Text', Text.type, () => Text.make(textBytes)],
  ['A page', HTML.type, () => HTML.make(textBytes)],
  ['JSON', Json.type, () => Json.make(textBytes)],
  ['Mail', Mail.type, () => mail(documentBytes, textBytes / 4)],
  ['A PDF', PDF.type, () => PDF.make(textBytes / 8, documentBytes)],
  ['The most elements', HTML.type, () => '<p>a'.repeat(large(DEFAULT_LIMITS.htmlElements - 10))],
]

configure({ tools: { read_mail: { effect: 'read' } } })
const bare = await listening([script('bare-server')])
const floor = { through: 'HTTP', beside: 'a bare Node server, idle', theirs: memoryOf(bare.pid).now, unit: 'MB' }
await bare.stop()

/** The longest that another agent waits for a decision, asking every 20 ms until `work` is done. */
async function longestWait(url: string, work: Promise<unknown>): Promise<number> {
  const other = await httpSession(url, 'another agent')
  const waits: number[] = []
  do waits.push(await wallMs(() => other.decide({ tool: 'read_mail' })))
  while (await Promise.race([work.then(() => false), sleep(20, true)]))
  return Math.max(...waits)
}

const first = await serve()
const started = memoryOf(first.pid).now
row({ what: 'Memory, just started', ours: started, ...floor })
bar("The server's memory, just started", started, STARTED_BAR_MB, ' MB')
await (await httpSession(first.url, 'small')).admit({ tool: 'read_mail', result: sentence() })
row({ what: 'Memory, after one small result', ours: memoryOf(first.pid).now, ...floor })
await first.stop()

const peaks: number[] = []
let unread = 0
for (const [name, type, make] of LARGEST) {
  const bytes = Buffer.from(make())
  const what = `${name}, ${sizeOf(bytes.length)}`
  // The request is made and the reply read off the clock, so that the waits are the server's alone.
  const parts = [{ value: bytes.toString('base64'), base64: true, type }]
  const body = Buffer.from(JSON.stringify({ session: name, call: { tool: 'read_mail', parts } }))
  // A server of its own, since the kernel's peak never falls.
  const { url, pid, log, stop } = await serve()
  await longestWait(url, Promise.resolve())
  const reply = postBytes(`${url}/v1/admit`, body)
  const [wait, ms] = await Promise.all([longestWait(url, reply), wallMs(() => reply)])
  const { peak } = memoryOf(pid)
  await stop()
  const { withheld, text } = JSON.parse((await reply).toString())
  if (withheld) console.error(`${what}: ${text}\n${log.join('')}`)
  unread += Number(withheld)
  peaks.push(peak)
  row({ what: `${what}: peak memory`, ours: peak, ...floor })
  row({ what: `${what}: longest wait`, through: 'HTTP', ours: wait, beside: 'admitting it', theirs: ms })
}
if (!settings.quick)
  bar("The server's memory at its peak, on the largest inputs", Math.max(...peaks), PEAK_BAR_MB, ' MB')
bar('Inputs within the limits that the server withheld', unread, 0, '')
