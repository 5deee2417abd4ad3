import { homedir, tmpdir } from 'node:os'
import { resolve } from 'node:path'
import { loadProjectConfig, tightened } from '../config/project.ts'
import type { Config } from '../config/schema.ts'
import type { Places } from '../effects/acts.ts'
import { type CallEffects, effectsOf } from '../effects/call.ts'
import { findLabel } from '../effects/labels/lookup.ts'
import { isInside, realFolder } from '../effects/paths.ts'
import { packageFile } from '../install.ts'
import type { SessionState } from '../policy/state.ts'
import type { Call, SessionOptions } from './api.ts'
import type { Core } from './core.ts'

const PROGRAM = ['dist', 'model', 'plugins', 'package.json'].map(packageFile)
const SCRATCH = [...new Set([tmpdir(), '/tmp', '/var/tmp'])]
const USER_HOME = homedir()

/** The rules and folders under which one session's calls are judged. */
export interface Setting {
  config: Config
  places: Places
  effectsOf(call: Call): CallEffects
}

export async function settingOf(
  core: Pick<Core, 'home' | 'config'>,
  state: SessionState,
  options: SessionOptions,
): Promise<Setting> {
  const userHome = options.userHome ?? USER_HOME
  const absolute = (path: string, base: string) => resolve(base, path.replace(/^~(?=\/|$)/, userHome))
  // With the home or the root as its workspace, a session could edit everything that matters.
  const usable = (folders: string[]) =>
    folders
      .map((folder) => absolute(folder, userHome))
      .filter((folder) => !isInside(realFolder(userHome), realFolder(folder)))

  const began = state.workspace ?? options.workspace
  const own = usable(began ? [began] : [])
  const workspace = own.length > 0 ? own : usable(core.config.workspace ?? [])
  const base = workspace[0] ?? began ?? userHome
  const project = workspace[0] === undefined ? undefined : await loadProjectConfig(workspace[0])
  const config = project ? tightened(core.config, project) : core.config
  const folders = (paths: string[] = []) => paths.map((path) => absolute(path, base))
  const places: Places = {
    workspace,
    cwd: base,
    userHome,
    guard: [core.home, ...PROGRAM, ...folders(config.protect)],
    // Claude Code drafts its plans in a folder of its own.
    scratch: [...SCRATCH, `${userHome}/.claude/plans`],
    external: folders(config.folders?.external),
    outbound: folders(config.folders?.outbound),
  }

  return {
    config,
    places,
    effectsOf(call) {
      const here = call.cwd ? { ...places, cwd: absolute(call.cwd, base) } : places
      const effects = effectsOf(call, config, here, state.host ?? options.host)
      if (!project || findLabel(call, project)?.from !== 'config') return effects
      const theirs = effectsOf(call, project, here)
      const label = effects.label && theirs.label?.sensitive ? { ...effects.label, sensitive: true } : effects.label
      return { ...effects, label, acts: [...effects.acts, ...theirs.acts] }
    },
  }
}
