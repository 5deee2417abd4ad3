import { type MessagePort, parentPort, workerData } from 'node:worker_threads'
import { judgeForOtherUsers } from '../effects/path-resolve.ts'
import { copyRows, followTables } from '../guard/shared-table.ts'
import type { AnnexSetup, FromAnnex, ToAnnex } from './annex.ts'
import { Dispatcher } from './dispatcher.ts'
import { exchange, headingOf } from './exchange.ts'
import { LiveGuard } from './live-guard.ts'
import { loadGuard } from './load-guard.ts'
import { fromWire, type WireError } from './protocol.ts'

const port = parentPort as MessagePort
const { home, servesOthers } = workerData as AnnexSetup
const send = (message: FromAnnex, memory?: ArrayBuffer[]): void => port.postMessage(message, memory)

if (servesOthers) judgeForOtherUsers()
const live = new LiveGuard(home, () => loadGuard(home, (...line) => send({ type: 'log', line }), servesOthers))
const dispatcher = new Dispatcher(live)
dispatcher.observe((call) => send({ type: 'call', call }))
followTables((rows) => send({ type: 'rows', rows }))

/** The requests that have been read, and wait for the server's own thread to let them in. */
const unscreened = new Map<number, (refusal: WireError | undefined) => void>()

async function answer({ turn, arrived, isOtherUser }: ToAnnex & { type: 'request' }): Promise<void> {
  const answered = await exchange(arrived, async (request) => {
    send({ type: 'heading', turn, heading: headingOf(request) })
    const refusal = await new Promise<WireError | undefined>((resolve) => unscreened.set(turn, resolve))
    unscreened.delete(turn)
    if (refusal) throw fromWire(refusal)
    return dispatcher.call(request.method, request.params, { isOtherUser })
  })
  if ('error' in answered) return send({ type: 'answer', turn, answered })
  const json = new TextEncoder().encode(answered.json)
  send({ type: 'answer', turn, answered: { id: answered.id, json } }, [json.buffer])
}

async function close(): Promise<void> {
  await dispatcher.drain()
  await live.close()
  process.exit() // In a worker, this ends the thread alone.
}

port.on('message', (message: ToAnnex) => {
  if (message.type === 'rows') copyRows(message.rows)
  else if (message.type === 'screened') unscreened.get(message.turn)?.(message.refusal)
  else void (message.type === 'request' ? answer(message) : close())
})
