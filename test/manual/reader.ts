// A reader's machine: a fresh home, a project in it, and the built package installed.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, mkdirSync, symlinkSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { delimiter, dirname, join, resolve } from 'node:path'
import { text } from 'node:stream/consumers'
import { BIN } from '../support/cli.ts'
import { tempDir } from '../support/temp.ts'

export type Files = Parameters<typeof tempDir>[0]

/** Nothing may open on the real desktop. */
const SILENCED = ['xdg-open', 'open', 'notify-send', 'osascript']

/** `files` are named from the home. Once it is removed, a server that started in it leaves. */
export function newReader(files: Files = {}) {
  const home = tempDir(files)
  const project = join(home, 'project')
  const bin = tempDir({
    ...Object.fromEntries(SILENCED.map((name) => [name, '#!/bin/sh\n'])),
    glovebox: `#!/bin/sh\nexec '${process.execPath}' '${BIN}' "$@"\n`,
  })
  for (const name of [...SILENCED, 'glovebox']) chmodSync(join(bin, name), 0o755)
  mkdirSync(project, { recursive: true })
  const PATH = [bin, dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter)

  return {
    home,
    project,
    /** Puts a file or folder of this checkout in the project. */
    link(from: string, to = from): void {
      mkdirSync(dirname(join(project, to)), { recursive: true })
      symlinkSync(resolve(from), join(project, to))
    },
    /** Gives what a script printed, and throws at its first command that fails. */
    async run(script: string): Promise<string> {
      const strict = `set -eo pipefail; trap 'echo "Exit $? from: $BASH_COMMAND" >&2' ERR; trap 'kill $(jobs -p) 2>&- || true' EXIT`
      const shell = spawn('bash', ['-c', `${strict}\n${script}`], {
        cwd: project,
        env: { HOME: home, PATH, npm_config_update_notifier: 'false' },
        stdio: ['ignore', 'pipe', 'pipe'],
      })
      const [stdout, stderr, [code]] = await Promise.all([text(shell.stdout), text(shell.stderr), once(shell, 'close')])
      if (code !== 0) throw new Error(`${stdout.slice(-2000)}\n${stderr}`)
      return stdout
    },
  }
}

export async function freePort(): Promise<string> {
  const server = createServer()
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address() as AddressInfo
  await once(server.close(), 'close')
  return String(port)
}

/** Stands in for `example.com` until the test file ends. Gives its `host:port`. */
export async function exampleSite(): Promise<string> {
  const server = createServer((_, response) =>
    response.setHeader('content-type', 'text/html').end('<p>Open daily.</p>'),
  )
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  return `127.0.0.1:${(server.address() as AddressInfo).port}`
}
