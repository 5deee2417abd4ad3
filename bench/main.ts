// `npm run bench`. The work is done by suite/leader.ts, in a process group of its own, which it ends as soon as this
// process is gone. So nothing outlives the command, however it is stopped.
import { spawn } from 'node:child_process'
import { fileURLToPath } from 'node:url'

const leader = fileURLToPath(new URL('suite/leader.ts', import.meta.url))

spawn(process.execPath, ['--import', 'tsx', leader, ...process.argv.slice(2)], {
  detached: true,
  stdio: ['pipe', 'inherit', 'inherit'],
}).on('exit', (code) => process.exit(code ?? 1))
