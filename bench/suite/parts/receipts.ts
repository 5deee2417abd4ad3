import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { syncedWrite } from '../../floors.ts'
import { configure, glovebox, large, load, node } from '../stage.ts'
import { compare, figure } from '../table.ts'
import { sentence } from '../words.ts'

const AGENTS = 100
const HASH = "crypto.createHash('sha256').update(fs.readFileSync('receipts.jsonl')).digest()"

configure({ tools: { find_mail: { effect: 'read' } } })
const guard = await (await load('glovebox')).createGuard()
const sessions = Array.from({ length: AGENTS }, (_, at) => guard.session(`agent ${at}`))

const decideAll = () =>
  Promise.all(
    sessions.map(async (session) => {
      const { outcome, message } = await session.decide({ tool: 'find_mail', args: { query: sentence() } })
      assert.equal(outcome, 'allow', message)
    }),
  )

async function audit(): Promise<void> {
  const exported = glovebox(['audit', 'export'])
  writeFileSync('receipts.jsonl', exported)
  const count = figure(exported.split('\n').length - 1)
  const floor = { 'node, then SHA-256 of the export': () => node(['-e', `const crypto = require('crypto'); ${HASH}`]) }
  for (const args of [['export'], ['verify'], ['verify', 'receipts.jsonl']]) {
    const command = () => glovebox(['audit', ...args])
    await compare(`audit ${args.join(' ')}, ${count} receipts`, { command }, floor, { least: 1 })
  }
}

await decideAll()
await audit()
const oneEach = () => {
  for (const _ of sessions) syncedWrite()
}
await compare(
  `${AGENTS} agents' decisions at once, with receipts`,
  { library: decideAll },
  { [`${AGENTS} synced writes`]: oneEach },
  {
    least: large(20_000 / AGENTS),
  },
)
await audit()
await guard.close()
