import { once } from 'node:events'
import { existsSync, openSync, readdirSync, rmSync, statSync, watchFile } from 'node:fs'
import { createServer, type Socket } from 'node:net'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '../../errors.ts'
import { DAY_MS } from '../../time.ts'
import { Gates } from './gates.ts'
import { messagesOn, send, socketIn, type ToKeeper } from './keeper-link.ts'
import { Namespaces, type Programs } from './namespaces.ts'
import { portsFile } from './ports.ts'
import { Watch } from './watch.ts'

const IDLE_MS = 60_000
const TICK_MS = 1000
/** Sweeping up after a background process takes at most this share of one core. */
const SWEEP_SHARE = 0.02
const KEPT_MS = 7 * DAY_MS

function removeOldGroups(groups: string): void {
  for (const folder of readdirSync(groups).map((name) => join(groups, name))) {
    try {
      const isOld = Date.now() - statSync(folder).mtimeMs > KEPT_MS && !existsSync(join(folder, 'running'))
      if (isOld) rmSync(folder, { recursive: true })
    } catch {
      // A command may have left files that we cannot remove. That must not stop another group's commands.
    }
  }
}

/** Starts to serve one group. `ended` resolves when nothing of it runs any more, and the workspace has been swept. */
export async function keep(home: string, folder: string, programs: Programs): Promise<{ ended: Promise<void> }> {
  const namespaces = await Namespaces.open(programs)
  const overlays = namespaces.mountsOverlays()
  const gates = new Gates(home, namespaces)
  const watch = new Watch(home, folder)
  let commands = 0
  let lastUsed = performance.now()
  let closing = false

  const sweep = () => watch.sweep(commands === 0 && !namespaces.isInUse())
  function close(): void {
    closing = true
    namespaces.close()
  }

  async function serve(socket: Socket): Promise<void> {
    let id: number | undefined
    let running = false
    function finish(): void {
      running = false
      commands--
      lastUsed = performance.now()
      sweep()
    }
    async function hear(message: ToKeeper): Promise<void> {
      if (message.type === 'stop') close()
      else if (message.type === 'begin' && closing) socket.destroy()
      else if (message.type === 'begin') {
        running = true
        commands++
        watch.notes.push(...(await gates.refresh(message.layout.roots.map(({ path }) => path))))
        send(socket, { pid: namespaces.pid, overlays, protection: watch.begin(message.layout) })
      } else if (message.type === 'started') id = message.id
      else if (message.type === 'signal' && id !== undefined) namespaces.signal(id, message.signal)
      else if (message.type === 'ended') {
        finish()
        send(socket, { notes: watch.notes.splice(0) })
      }
    }
    for await (const message of messagesOn<ToKeeper>(socket)) {
      await hear(message).catch((error: unknown) => send(socket, { failure: messageOf(error) }))
    }
    if (!running) return
    if (id !== undefined) namespaces.signal(id, 'SIGKILL')
    finish()
  }

  /** A process that a command left behind can write a steering file at any time, so it is swept up after too. */
  async function tend(): Promise<void> {
    for (let pause = TICK_MS; !closing; ) {
      await sleep(pause)
      const start = performance.now()
      if (!existsSync(folder)) close()
      else if (commands > 0) continue
      else if (watch.isOn) {
        sweep()
        lastUsed = start
      } else if (start - lastUsed > IDLE_MS) close()
      pause = Math.max(TICK_MS, (performance.now() - start) / SWEEP_SHARE)
    }
  }

  async function wind(): Promise<void> {
    await once(namespaces.holder, 'close')
    closing = true
    // The kernel kills the rest of a process table before its first process is gone.
    while (existsSync(`/proc/${namespaces.pid}/root`)) await sleep(10)
    watch.sweep(true)
    // The commands that were cut off still get their notes.
    if (commands > 0) await sleep(TICK_MS)
  }

  const address = socketIn(openSync(folder, 'r'))
  rmSync(address, { force: true })
  // Whatever goes wrong here, confined code must not go on unwatched.
  const server = createServer((socket) => void serve(socket).catch(close))
  await once(server.listen(address), 'listening')
  watchFile(portsFile(home), { interval: TICK_MS / 2 }, () => void gates.refresh().catch(close))
  tend().catch(close)
  removeOldGroups(dirname(folder))
  return { ended: wind() }
}
