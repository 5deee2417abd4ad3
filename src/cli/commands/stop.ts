import type { Command } from 'commander'
import { resolveHome } from '../../home.ts'
import { runningServer, stopServer } from '../../server/instance.ts'
import { print } from '../print.ts'

export function define(command: Command): void {
  command.action(async () => {
    const home = resolveHome()
    const running = await runningServer(home)
    if (!running) return print('No server is running.')
    await stopServer(home, running)
    print(`Stopped the server (process ${running.pid}).`)
  })
}
