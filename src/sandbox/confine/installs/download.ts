import { spawn } from 'node:child_process'
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, delimiter, dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { own } from '../../../json.ts'
import type { Install, Job } from '../job.ts'
import { attend } from '../launch.ts'
import { trustedPath } from '../programs.ts'
import { bundle } from './bundler.ts'
import { pip, poetry, uv, uvPip } from './python.ts'
import { type Plan, type Recipe, Stage } from './stage.ts'
import { yarn } from './yarn.ts'

/** The managers that would run the project's own code if they were given its files as they are. */
const RECIPES: Record<string, Recipe> = { bundle, pip, poetry, uv, 'uv-pip': uvPip, yarn }

/** npm prepares a git dependency by running its scripts, in some versions despite `--ignore-scripts`. */
const NO_SCRIPTS = {
  npm_config_ignore_scripts: 'true',
  npm_config_script_shell: '/usr/bin/false',
  npm_config_git: 'git',
}

/** The others download by a command of their own. */
function asItIs(stage: Stage, command: string[]): Plan {
  stage.copy()
  // Cargo refuses a manifest that has no source beside it.
  for (const input of stage.inputs.filter((path) => basename(path) === 'Cargo.toml')) {
    stage.write(join(dirname(input), 'src/lib.rs'), '')
  }
  // A cache that the user has moved in a settings file would not be the one that the sandbox shows.
  const env = {
    npm_config_cache: process.env.npm_config_cache ?? process.env.NPM_CONFIG_CACHE ?? join(homedir(), '.npm'),
  }
  return { steps: [command], env, confinedEnv: env }
}

/** Without what leads into the workspace, such as `VIRTUAL_ENV` or `RUBYLIB`: confined code can write there. */
function trustedEnvironment(workspace: readonly string[]): NodeJS.ProcessEnv {
  const leadsIn = (value = '') => workspace.some((root) => value.includes(`${root}/`) || value.endsWith(root))
  const kept = Object.entries(process.env).filter(([, value]) => !leadsIn(value))
  return { ...Object.fromEntries(kept), ...NO_SCRIPTS, PATH: trustedPath(workspace).join(delimiter) }
}

/** Gives the exit status, and shows the output of a failure. */
async function run([program = '', ...args]: string[], cwd: string, env: NodeJS.ProcessEnv): Promise<number> {
  const child = spawn(program, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] })
  const [{ status }, ...output] = await Promise.all([
    attend(child, (signal) => child.kill(signal)),
    text(child.stdout),
    text(child.stderr),
  ])
  if (status !== 0) process.stderr.write(output.join(''))
  return status
}

function newFolder(home: string): string {
  mkdirSync(join(home, 'confine'), { recursive: true, mode: 0o700 })
  return realpathSync(mkdtempSync(join(home, 'confine', 'download-')))
}

/** What a job's downloads leave for its command. */
export class Downloads {
  readonly env: NodeJS.ProcessEnv = {}
  /** The words to put before the command. */
  readonly prefix: string[] = []
  readonly #job: Job
  /** In the guard's home too. Anywhere else, the agent could swap it for a link to what the sandbox hides. */
  readonly #shelf: string

  constructor(job: Job) {
    this.#job = job
    this.#shelf = newFolder(job.home)
  }

  /** Downloads what each lockfile pins. Gives the exit status of the first that fails. */
  async fetchAll(): Promise<number> {
    for (const install of this.#job.installs) {
      const status = await this.#fetch(install)
      if (status !== 0) return status
    }
    return 0
  }

  async #fetch(install: Install): Promise<number> {
    const { home, workspace, since } = this.#job
    const root = newFolder(home)
    try {
      const stage = new Stage(install, since, root, this.#shelf)
      mkdirSync(stage.folder, { recursive: true })
      const [manager = '', ...options] = install.download
      const { steps, env, confinedEnv, first } =
        own(RECIPES, manager)?.(stage, options) ?? asItIs(stage, install.download)
      for (const step of steps) {
        const status = await run(step, stage.folder, { ...trustedEnvironment(workspace), ...env })
        if (status !== 0) return status
      }
      Object.assign(this.env, confinedEnv)
      const script = `said=$(cd "$1" && { ${first}; } 2>&1 </dev/null 3>&-) || echo "$said" >&2; shift; exec "$@"`
      if (first) this.prefix.push('/bin/sh', '-c', script, 'glovebox', stage.project)
      return 0
    } finally {
      rmSync(root, { recursive: true, force: true })
    }
  }

  discard(): void {
    rmSync(this.#shelf, { recursive: true, force: true })
  }
}
