import { join } from 'node:path'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { afterAll } from 'vitest'
import { runningServer, stopServer } from '../../src/server/instance.ts'
import { BIN } from '../support/cli.ts'
import { tempDir } from '../support/temp.ts'

export const official = (name: string) =>
  join(import.meta.dirname, `../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`)

const homes: string[] = []

/** A home whose server is stopped when the test file ends, so that nothing writes there while it is removed. */
export function homeWith(config: object = {}) {
  const home = tempDir({ 'config.json': config })
  homes.push(home)
  return home
}

afterAll(async () => {
  for (const home of homes.splice(0)) {
    const running = await runningServer(home)
    if (running) await stopServer(home, running)
  }
})

export const gateway = (...args: string[]) => [BIN, 'mcp', ...args]

export const newClient = (capabilities: object = {}) => new Client({ name: 'test', version: '1' }, { capabilities })

/** Connects the official client to `node ARGS…`. */
export async function overStdio(args: string[], home: string, client = newClient()) {
  const env = { GLOVEBOX_HOME: home }
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: 'ignore' }))
  return client
}

export const textOf = (result: any): string => result.content.map((block: any) => block.text).join('\n')
