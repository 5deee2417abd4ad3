import { spawn } from 'node:child_process'
import { parse } from 'node:path'
import { packageFile } from '../install.ts'
import { unreachable } from './dial.ts'
import { fromWire, type WireError } from './protocol.ts'

/** What a server that was started on demand tells its starter, once it or another is listening. */
export interface LaunchReport {
  error?: WireError
}

const START_MS = 30_000

/** Makes sure that a server is listening in `home`. It outlives this process. Rejects with why it could not start. */
export function launchServer(home: string): Promise<void> {
  // It keeps none of our descriptors: a host waits for a hook's output to close.
  const child = spawn(process.execPath, [packageFile('dist/server.entry.js'), home], {
    cwd: parse(home).root,
    // The starter's options were meant for its own MCP server, and could load that project's code into the guard.
    env: { ...process.env, NODE_OPTIONS: undefined, NODE_PATH: undefined },
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    windowsHide: true,
  })
  let timer: NodeJS.Timeout
  return new Promise<void>((resolve, reject) => {
    timer = setTimeout(() => reject(unreachable(`It did not start within ${START_MS / 1000} seconds.`)), START_MS)
    child.once('message', ({ error }: LaunchReport) => (error ? reject(fromWire(error)) : resolve()))
    child.once('error', (error) => reject(unreachable(error.message)))
    child.once('disconnect', () => reject(unreachable('It ended while starting. Run `glovebox serve` to see why.')))
  }).finally(() => {
    clearTimeout(timer)
    if (child.connected) child.disconnect()
    child.unref()
  })
}
