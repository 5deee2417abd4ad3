// What a part works with: the installed package, and the fresh home and project that the leader gave it.
import assert from 'node:assert/strict'
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { fileURLToPath, pathToFileURL } from 'node:url'
import type { Config } from '../../src/config/schema.ts'

export interface Settings {
  /** A folder whose node_modules holds the package. */
  app: string
  data: string | undefined
  quick: boolean
}

export const settings: Settings = JSON.parse(process.argv[2] ?? '')

/** The size of a large input. */
export const large = (size: number): number => Math.ceil(settings.quick ? size / 20 : size)

interface Exports {
  glovebox: typeof import('../../src/index.ts')
  'glovebox/client': typeof import('../../src/server/client.entry.ts')
  'glovebox/sandbox': typeof import('../../src/hosts/sandboxed/sandbox.entry.ts')
  'glovebox/tokens': typeof import('../../src/guard/tokens.entry.ts')
}

export const { resolve: locate } = createRequire(join(settings.app, 'package.json'))

export const load = <Name extends keyof Exports>(name: Name): Promise<Exports[Name]> =>
  import(pathToFileURL(locate(name)).href)

export const shipped = (file: string): string => join(locate('glovebox/package.json'), '..', file)

export const BIN = shipped('dist/glovebox.cjs')

/** One of the `*.entry.ts` scripts beside this file, as the leader built it. */
export const script = (name: string): string => fileURLToPath(new URL(`${name}.entry.js`, import.meta.url))

export function configure(config: Config): void {
  const home = process.env.GLOVEBOX_HOME ?? ''
  mkdirSync(home, { recursive: true, mode: 0o700 })
  writeFileSync(join(home, 'config.json'), JSON.stringify({ inbox: { notify: false }, ...config }))
}

interface Run {
  input?: string | Uint8Array
  /** A failure must never be timed as a success. Default: the status is 0. */
  highestStatus?: number
}

/** Runs a program to its end, and gives what it printed. */
export function run(program: string, args: string[], { input = '', highestStatus = 0 }: Run = {}): string {
  const { status, stdout, stderr, error } = spawnSync(program, args, { input, maxBuffer: 2 ** 29 })
  assert(status !== null && status <= highestStatus, `${[program, ...args].join(' ')}: ${error ?? stderr}`)
  return stdout.toString()
}

export const node = (args: string[], options?: Run): string => run(process.execPath, args, options)

export const glovebox = (args: string[], options?: Run): string => node([BIN, ...args], options)

/** `scan` and `fetch` exit 1 or 2 for a verdict. */
export const ANY_VERDICT = { highestStatus: 2 }

export const bareNode = { 'node -e 0': () => node(['-e', '0']) }

/** Starts a Node program whose first line ends in its URL. */
export async function listening(args: string[], env = {}) {
  const child = spawn(process.execPath, args, { env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] })
  const log: string[] = []
  child.stderr.on('data', (chunk) => log.push(String(chunk)))
  const closed = once(child, 'close')
  const { value: line = '' } = await createInterface(child.stdout)[Symbol.asyncIterator]().next()
  const url = /http:\S+$/.exec(line)?.[0]
  assert(url, `${args.join(' ')} did not start. ${log.join('')}`)
  return { url, log, pid: child.pid, stop: () => child.kill() && closed }
}
