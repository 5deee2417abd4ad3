// Writing, exporting and verifying receipts on SQLite. Usage: npx tsx bench/receipts.ts [receipts]
import { spawnSync } from 'node:child_process'
import { closeSync, openSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { openStore } from '../src/store/open.ts'
import type { ReceiptDraft } from '../src/store/store.ts'
import { BIN } from '../test/support/cli.ts'
import { removeTempDirs, tempDir } from '../test/support/temp.ts'
import { machine } from './floors.ts'
import { wallMs } from './measure.ts'

const COUNT = Number(process.argv[2] ?? 100_000)
const AGENTS = 100
const DRAFT: ReceiptDraft = {
  action: 'decision',
  session: '6f1c0d52-8a53-4c0e-b1a7-3d9a5a1f27c4',
  facts: { call: '0b7e4f0c-52a4-4d7e-8f55-c1d0a6e3b9aa', tool: 'send_mail', outcome: 'ask', reasons: ['tainted'] },
  content: JSON.stringify({ to: 'eve@outside.test', body: 'x'.repeat(200) }),
}

async function microsEach(times: number, step: (turn: number) => unknown): Promise<number> {
  const ms = await wallMs(async () => {
    for (let turn = 1; turn <= times; turn++) await step(turn)
  })
  return (ms * 1000) / times
}

const home = tempDir()
const exported = join(home, 'export.jsonl')
const REPORT_USAGE =
  'data:text/javascript,process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))'

/** Runs the built command, with its output in `file`, and says what it cost. */
function audit(args: string[], file = join(home, 'output')): string {
  const output = openSync(file, 'w')
  const { status, stderr } = spawnSync(process.execPath, ['--import', REPORT_USAGE, BIN, 'audit', ...args], {
    env: { ...process.env, GLOVEBOX_HOME: home },
    stdio: ['ignore', output, 'pipe'],
  })
  closeSync(output)
  if (status !== 0) throw new Error(`audit ${args[0]} failed: ${stderr}`)
  const { userCPUTime, systemCPUTime, maxRSS }: NodeJS.ResourceUsage = JSON.parse(String(stderr))
  const micros = userCPUTime + systemCPUTime
  return `${(micros / 1e6).toFixed(2)} s of CPU, ${(micros / COUNT).toFixed(1)} µs each, peak ${(maxRSS / 1024).toFixed(0)} MB`
}

try {
  console.log(await machine())

  const store = await openStore({ home })
  const append = (stream: string, seq: number) => store.append({ stream, seq, at: Date.now(), body: '{}' }, [DRAFT])
  const alone = await microsEach(1000, (seq) => append('alone', seq))
  const agents = Array.from({ length: AGENTS }, (_, agent) => `agent ${agent}`)
  const group = await microsEach((COUNT - 1000) / AGENTS, (seq) =>
    Promise.all(agents.map((agent) => append(agent, seq))),
  )
  await store.close()
  console.log(
    `Append with its receipt: ${alone.toFixed(0)} µs alone, ${(group / AGENTS).toFixed(0)} µs among ${AGENTS}`,
  )
  console.log(`${COUNT} receipts, ${(statSync(join(home, 'store.db')).size / COUNT).toFixed(0)} bytes each on disk`)

  console.log(`export:       ${audit(['export'], exported)}`)
  console.log(`verify store: ${audit(['verify'])}`)
  console.log(`verify file:  ${audit(['verify', exported])}`)
  console.log(`log, no hit:  ${audit(['log', '--session', 'none'])}`)
  console.log(`prune all:    ${audit(['prune', '--keep-days', '0'])}`)
} finally {
  removeTempDirs()
}
