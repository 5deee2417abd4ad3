// The process that `launchServer` starts. Its one argument is the home.
import { join } from 'node:path'
import { resolveHome } from '../home.ts'
import type { LaunchReport } from './launch.ts'
import { fileLog } from './log.ts'
import { toWire } from './protocol.ts'
import { serveUntilStopped, startServer } from './server.ts'

const home = resolveHome(process.argv[2])
const log = fileLog(join(home, 'server.log'))

/** Resolves whether or not the starter is still there to hear it. */
const report = (message: LaunchReport) => new Promise((resolve) => process.send?.(message, resolve) ?? resolve(null))

// The stack without the message, which may quote content.
process.on('uncaughtExceptionMonitor', ({ name, stack }) =>
  log('crashed', { name, at: stack?.match(/^ +at .*/m)?.[0] }),
)

const server = await startServer({ home, log, onDemand: true }).catch((error: unknown) => ({ error: toWire(error) }))
await report('error' in server ? server : {})
if ('stop' in server) await serveUntilStopped(server)
