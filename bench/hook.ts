// What one hook event costs, beside a bare start of Node. Usage: npx tsx bench/hook.ts
import { spawnSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { packageFile } from '../src/install.ts'
import { quantile, report } from './report.ts'

const ROUNDS = 40
const BAR = 1.5

const folder = mkdtempSync(join(tmpdir(), 'glovebox-bench-'))
const [home, cwd] = [join(folder, 'home'), join(folder, 'project')]
for (const path of [home, cwd]) mkdirSync(path, { mode: 0o700 })
writeFileSync(join(home, 'config.json'), '{"detector":"none"}')

const program = packageFile('dist/glovebox.cjs')
const hook = [program, 'hook', 'claude-code']
const event = (fields: object): string => JSON.stringify({ session_id: 'bench', cwd, ...fields })
const before = (command: string) => event({ hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command } })
const after = (text: string) =>
  event({ hook_event_name: 'PostToolUse', tool_name: 'mcp__mail__read', tool_input: {}, tool_response: text })

const CASES: { name: string; args: string[]; input?: string; prints: string }[] = [
  { name: 'node -e 0', args: ['-e', '0'], prints: '' },
  {
    name: 'wrap a 4 KB result',
    args: hook,
    input: after('The invoice is attached. '.repeat(160)),
    prints: 'external_content',
  },
  { name: 'allow a call', args: hook, input: before('git status'), prints: '' },
  { name: 'ask about a call', args: hook, input: before('git push'), prints: '"ask"' },
  { name: 'confine a call', args: hook, input: before('npm test'), prints: 'updatedInput' },
]

function timed(args: string[], input = ''): { ms: number; stdout: string } {
  const env = { PATH: process.env.PATH, HOME: folder, GLOVEBOX_HOME: home }
  const start = performance.now()
  const { stdout } = spawnSync(process.execPath, args, { input, env, encoding: 'utf8' })
  return { ms: performance.now() - start, stdout }
}

try {
  // The cases take turns, so that a busy moment slows them all.
  const times = CASES.map((): number[] => [])
  for (let round = 0; round < ROUNDS; round++) {
    for (const [at, { name, args, input, prints }] of CASES.entries()) {
      const { ms, stdout } = timed(args, input)
      if (prints === '' ? stdout !== '' : !stdout.includes(prints)) throw new Error(`"${name}" printed ${stdout}`)
      times[at]?.push(ms)
    }
  }
  const [floor = Number.NaN, ...medians] = times.map((list) => quantile(list, 0.5))
  console.log(`Median wall time, the server's work included. node -e 0 takes ${floor.toFixed(1)} ms.`)
  for (const [at, median] of medians.entries()) {
    report(
      median <= BAR * floor,
      `${CASES[at + 1]?.name}: ${median.toFixed(1)} ms, ${(median / floor).toFixed(2)}× (bar ${BAR}×)`,
    )
  }
} finally {
  timed([program, 'stop'])
  rmSync(folder, { recursive: true })
}
