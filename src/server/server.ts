import { randomBytes } from 'node:crypto'
import { existsSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { setFlagsFromString } from 'node:v8'
import { judgeForOtherUsers } from '../effects/path-resolve.ts'
import { packageVersion } from '../install.ts'
import { makePrivateHome } from '../store/private-home.ts'
import { type Handler, listenOnSocket } from './agent-socket.ts'
import { Capacity, type CapacityLimits } from './capacity.ts'
import { Dispatcher } from './dispatcher.ts'
import { type Address, listenOnPort } from './http.ts'
import { Announcer } from './inbox/announcer.ts'
import { SignIns } from './inbox/sign-ins.ts'
import { announce, claimHome, type Instance, stopServer, withdraw } from './instance.ts'
import type { Listener } from './listener.ts'
import { LiveGuard } from './live-guard.ts'
import type { Log } from './log.ts'
import { operatorApi } from './operator-api.ts'
import { Reception } from './reception.ts'
import { agentSocketOf } from './socket-path.ts'

export interface ServerOptions {
  home: string
  log: Log
  /** A client started it. It then leaves when idle, and makes way for a newer version or for `glovebox serve`. */
  onDemand?: boolean
  /** The operator's port. Default: the config's, else any free one. */
  port?: number | undefined
  /** A second agent socket, outside the home, for the users in this process's group. */
  socket?: string | undefined
  /** Also serves the agent API over HTTP, to whoever has one of these keys. */
  api?: (Address & { keys: readonly string[] }) | undefined
  /** Logs every call, and not only those that fail. */
  logCalls?: boolean | undefined
  capacity?: CapacityLimits
}

export interface Server {
  instance: Instance
  /** The port of the HTTP agent API, if there is one. */
  apiPort: number | undefined
  /** Finishes the calls under way, then lets go of the home. */
  stop(why: string): Promise<void>
  stopped: Promise<void>
}

const DEFAULT_IDLE_SECONDS = 600
const WATCH_MS = 500
/** How long a stopping server waits for calls under way. A container gets ten seconds in all. */
const DRAIN_MS = 8000

/** Whether release `a` follows release `b`. Pre-release tags are not told apart. */
function isNewer(a: string, b: string): boolean {
  const release = (version: string) => version.split('-', 1).join()
  return a !== b && release(a).localeCompare(release(b), 'en', { numeric: true }) > 0
}

/** Starts the home's one server, or gives the one that is already running. */
export async function startServer(options: ServerOptions): Promise<Server | { running: Instance }> {
  makePrivateHome(options.home)
  for (;;) {
    const claim = await claimHome(options.home)
    if ('release' in claim) return run(options, claim.release)
    if (options.onDemand || !claim.running.onDemand) return claim
    await stopServer(options.home, claim.running)
  }
}

async function run(options: ServerOptions, release: () => void): Promise<Server> {
  const { home, log, onDemand = false } = options
  const version = packageVersion()
  const servesOthers = Boolean(options.socket)
  const live = new LiveGuard(home, async () => (await import('./load-guard.ts')).loadGuard(home, log, servesOthers))
  const dispatcher = new Dispatcher(live)
  dispatcher.observe((call) => (options.logCalls || call.outcome.startsWith('ERR_')) && log('call', { ...call }))
  const reception = new Reception(dispatcher, { home, servesOthers }, log)
  const capacity = new Capacity(options.capacity)
  const listeners: Listener[] = []
  let watch: NodeJS.Timeout | undefined

  let askToStop: (why: string) => void
  const stopped = new Promise<string>((resolve) => {
    askToStop = resolve
  }).then(async (why) => {
    clearInterval(watch)
    const drained = reception.drain()
    for (const listener of listeners) listener.stop()
    withdraw(home)
    await Promise.race([drained, sleep(DRAIN_MS, undefined, { ref: false })])
    await Promise.all(listeners.map((listener) => listener.close()))
    await reception.close()
    await live.close()
    release()
    log('stopped', { why })
  })
  function stop(why: string): Promise<void> {
    askToStop(why)
    return stopped
  }

  function onVersion(theirs: string): void {
    if (!onDemand || !isNewer(theirs, version)) return
    void stop('a newer version connected')
    void dispatcher.drain()
  }

  function leaveWhenUnneeded(idleMs: number): NodeJS.Timeout {
    let busyAt = performance.now()
    return setInterval(() => {
      if (listeners.filter((listener) => listener.busy()).length > 0) busyAt = performance.now()
      if (onDemand && performance.now() - busyAt > idleMs) void stop('idle')
      // No new client could find it, and it would keep a new server from starting.
      if (process.platform !== 'win32' && !existsSync(agentSocketOf(home))) void stop('its socket was removed')
    }, WATCH_MS)
  }

  try {
    const { server: settings, inbox: { url } = {} } = await live.use(({ config }) => config)
    const token = randomBytes(32).toString('base64url')
    const inbox = { live, signIns: new SignIns(), publicOrigin: url && new URL(url).origin }
    const operatorSide = operatorApi(inbox, token, () => void stop('asked to'))
    const operator = await listenOnPort(operatorSide, { host: '127.0.0.1', port: options.port ?? settings?.port ?? 0 })
    listeners.push(operator, new Announcer(inbox, operator.port, log))
    const forOwner: Handler = (intake, gone) => reception.answer(intake, { gone, onVersion })
    listeners.push(await listenOnSocket(agentSocketOf(home), capacity, forOwner))
    if (options.socket) {
      judgeForOtherUsers()
      const forOthers: Handler = (intake, gone) => reception.answer(intake, { gone, isOtherUser: true })
      listeners.push(await listenOnSocket(options.socket, capacity, forOthers))
    }
    const api =
      options.api &&
      (await listenOnPort(
        (await import('./agent-api.ts')).agentApi(reception, dispatcher, capacity, options.api.keys),
        options.api,
      ))
    if (api) listeners.push(api)
    const instance = { pid: process.pid, version, onDemand, port: operator.port, token }
    announce(home, instance)
    watch = leaveWhenUnneeded((settings?.idleSeconds ?? DEFAULT_IDLE_SECONDS) * 1000)
    log('started', { version, pid: process.pid, port: operator.port })
    return { instance, apiPort: api?.port, stop, stopped }
  } catch (error) {
    await stop('it could not start')
    throw error
  }
}

/** Serves until the server stops or a signal asks it to, then ends the process. */
export async function serveUntilStopped(server: Server): Promise<never> {
  // By default V8 lets garbage grow to three times what is in use, which under a flood looks like a leak and acts as one.
  setFlagsFromString('--heap-growing-percent=40')
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => void server.stop(signal))
  await server.stopped
  process.exit()
}
