import { execFile, spawn } from 'node:child_process'
import { existsSync } from 'node:fs'
import { delimiter, isAbsolute, join, parse } from 'node:path'

/** A desktop program to run. Its arguments are ours; what varies goes in one argument or in `env`, never in a script. */
export interface Program {
  file: string
  args: string[]
  env?: NodeJS.ProcessEnv
}

export const powerShell = (script: string, env: NodeJS.ProcessEnv): Program => ({
  file: 'powershell.exe',
  args: ['-NoProfile', '-NonInteractive', '-Command', script],
  env,
})

/** `npx` and virtual environments put a project's folders on the PATH. An agent can write its own `xdg-open` there. */
const isProjectFolder = (folder: string): boolean =>
  !isAbsolute(folder) || /[\\/]node_modules([\\/]|$)/.test(folder) || existsSync(join(folder, '..', 'pyvenv.cfg'))

function optionsFor({ env }: Program) {
  const PATH = (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => !isProjectFolder(folder))
    .join(delimiter)
  return {
    // Windows looks for a program in the working folder first, and an empty PATH means that folder elsewhere.
    cwd: parse(process.execPath).root,
    windowsHide: true,
    // MCP clients start their servers with a bare environment. This is where a Linux desktop's message bus is.
    env: { XDG_RUNTIME_DIR: `/run/user/${process.getuid?.()}`, ...process.env, ...env, PATH },
  }
}

export interface Ran {
  ok: boolean
  stdout: string
  stderr: string
}

/** Runs a program to its end. One that is missing has merely failed. */
export const run = (program: Program, signal: AbortSignal): Promise<Ran> =>
  new Promise((resolve) => {
    const child = execFile(program.file, program.args, optionsFor(program), (error, stdout, stderr) => {
      signal.removeEventListener('abort', interrupt)
      resolve({ ok: !error, stdout, stderr })
    })
    // At SIGINT, notify-send takes its notification down.
    const interrupt = () => child.kill('SIGINT')
    signal.addEventListener('abort', interrupt)
    if (signal.aborted) interrupt()
  })

/** An opener may run for as long as the browser does, so one that has not failed by now has worked. */
const START_MS = 1500

/** Starts a program that may outlive this process, and tells whether it got going. */
export const launch = (program: Program): Promise<boolean> =>
  new Promise((resolve) => {
    // PowerShell does nothing when it is detached, and what it starts outlives it anyway.
    const detached = process.platform !== 'win32'
    const child = spawn(program.file, program.args, { ...optionsFor(program), stdio: 'ignore', detached })
    const timer = setTimeout(() => settle(true), START_MS)
    function settle(started: boolean): void {
      clearTimeout(timer)
      child.unref()
      resolve(started)
    }
    child.once('error', () => settle(false)).once('exit', (status) => settle(status === 0))
  })
