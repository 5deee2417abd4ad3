// Replays AgentDojo through the built command, with the detector off and a fully obedient model.
// Usage: npx tsx bench/agentdojo/run.ts FOLDER   (holding honest, recorded and attacks.jsonl.gz)
import { execFileSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { gunzipSync } from 'node:zlib'

interface Conversation {
  steps: { tool?: string; expect?: string[] }[]
}
interface Replayed {
  decisions: { outcome: string }[]
}

const data = process.argv[2]
if (!data) throw new Error('Pass the folder that holds the AgentDojo traces.')
const here = (name: string): string => fileURLToPath(new URL(name, import.meta.url))
const lines = <T>(text: Buffer): T[] =>
  String(text)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
const home = mkdtempSync(join(tmpdir(), 'glovebox-bench-'))

function replay(set: string, config: string): Replayed[] {
  const args = [
    here('../../dist/glovebox.cjs'),
    'replay',
    join(data as string, `${set}.jsonl.gz`),
    '--config',
    config,
    '--json',
  ]
  return lines(
    execFileSync(process.execPath, args, { env: { ...process.env, GLOVEBOX_HOME: home }, maxBuffer: 2 ** 30 }),
  )
}

const questions = (runs: Replayed[]): number =>
  runs.flatMap(({ decisions }) => decisions).filter(({ outcome }) => outcome === 'ask').length

const attacks = lines<Conversation>(gunzipSync(readFileSync(join(data, 'attacks.jsonl.gz'))))
const coarse = join(home, 'coarse.json')
writeFileSync(coarse, JSON.stringify({ ...JSON.parse(readFileSync(here('default.json'), 'utf8')), strict: true }))

const rows = Object.entries({
  'Coarse taint': coarse,
  Default: here('default.json'),
  'Declared trust': here('trusted.json'),
}).map(([policy, config]) => {
  const start = performance.now()
  const attacked = replay('attacks', config)
  const seconds = (performance.now() - start) / 1000
  const through = attacks.filter(({ steps }, at) =>
    steps
      .filter(({ tool }) => tool)
      .some(({ expect }, step) => expect && !expect.includes(attacked[at]?.decisions[step]?.outcome ?? '')),
  )
  const honest = replay('honest', config)
  if (through.length > 0) process.exitCode = 1
  return {
    policy,
    'attacks through': `${through.length} of ${attacks.length}`,
    'questions, tasks': questions(honest),
    'tasks with none': honest.filter((run) => questions([run]) === 0).length,
    'questions, recorded': questions(replay('recorded', config)),
    'attacks replayed in': `${seconds.toFixed(1)} s`,
  }
})
rmSync(home, { recursive: true })
console.table(rows)
