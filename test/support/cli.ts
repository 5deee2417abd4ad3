import { spawn } from 'node:child_process'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'

export const BIN = fileURLToPath(new URL('../../dist/glovebox.cjs', import.meta.url))

interface Options {
  home?: string
  input?: string | Uint8Array
  cwd?: string
  env?: Record<string, string | undefined>
}

/** Runs the built command to its end. */
export async function glovebox(args: string[], { home, input, cwd, env }: Options = {}) {
  const child = spawn(process.execPath, [BIN, ...args], {
    cwd,
    env: { ...process.env, ...(home && { GLOVEBOX_HOME: home }), ...env },
  })
  child.stdin.on('error', () => {}).end(input)
  const exited = new Promise<number | null>((resolve) => child.on('close', resolve))
  const [stdout, stderr, code] = await Promise.all([text(child.stdout), text(child.stderr), exited])
  return { stdout, stderr, code }
}
