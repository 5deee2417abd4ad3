// One server on SQLite, through its socket: start, latency, throughput and overload. Usage: npx tsx bench/server.ts
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { loadavg } from 'node:os'
import { connectGuard } from '../src/server/client.ts'
import { dial } from '../src/server/dial.ts'
import { pieces } from '../src/server/lines.ts'
import { agentSocketOf } from '../src/server/socket-path.ts'
import { glovebox } from '../test/support/cli.ts'
import { inParallel } from '../test/support/fleet.ts'
import { removeTempDirs, tempDir } from '../test/support/temp.ts'
import { fsyncMs } from './fsync.ts'

const CALL = { tool: 'read_mail', args: { folder: 'inbox' } }
const FLOOD = 100_000

const home = tempDir({ 'config.json': { detector: 'none', tools: { read_mail: { effect: 'read' } } } })
const guard = await connectGuard({ home })

async function timed(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now()
  await work()
  return performance.now() - started
}

async function median(work: () => Promise<unknown>): Promise<string | undefined> {
  const times: number[] = []
  while (times.length < 1000) times.push(await timed(work))
  return times.sort((a, b) => a - b)[500]?.toFixed(2)
}

async function decide(agent: number): Promise<void> {
  const { outcome, message } = await guard.session(`agent ${agent}`).decide(CALL)
  if (outcome !== 'allow') throw new Error(message)
}

/** Sends far more than the server can take, all for one session, and counts the refusals. */
async function flood(): Promise<number> {
  const socket = await dial(agentSocketOf(home))
  const request = JSON.stringify({ id: 1, method: 'decide', params: { session: 'flood', call: CALL } })
  let [answered, refused, line] = [0, 0, '']
  socket.write(`${request}\n`.repeat(FLOOD))
  socket.on('data', (chunk: Buffer) => {
    for (const { piece, ends } of pieces(chunk)) {
      line += piece
      if (!ends) return
      if (line.includes('ERR_BUSY')) refused++
      if (++answered === FLOOD) socket.destroy()
      line = ''
    }
  })
  await once(socket, 'close')
  return refused
}

try {
  console.log(`Load ${loadavg()[0]?.toFixed(1)}, fsync ${fsyncMs().toFixed(2)} ms`)
  const hello = () => guard.link.request('hello', {})
  const start = await timed(hello)
  const { pid } = await hello()
  const memory = () => `${(Number(execFileSync('ps', ['-o', 'rss=', '-p', `${pid}`])) / 1024).toFixed(0)} MB`
  console.log(`Start on demand: ${start.toFixed(0)} ms, ${memory()}`)

  const burst = () =>
    timed(() =>
      inParallel(
        256,
        (turn) => turn < 10_000,
        (turn) => decide(turn % 5000),
      ),
    )
  await burst()
  console.log(`5,000 sessions, 256 in flight: ${(1e7 / (await burst())).toFixed(0)} decisions/s, ${memory()}`)
  console.log(
    `Median: a bare round trip ${await median(hello)} ms, a synced decision ${await median(() => decide(0))} ms`,
  )
  for (const round of [1, 2, 3, 4]) console.log(`Flood ${round}: ${await flood()} of ${FLOOD} refused, ${memory()}`)
} finally {
  await guard.close()
  await glovebox(['stop'], { home })
  removeTempDirs()
}
