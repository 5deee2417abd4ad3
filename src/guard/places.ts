import { homedir, tmpdir } from 'node:os'
import { resolve } from 'node:path'
import { loadProjectConfig, tightened } from '../config/project.ts'
import type { Config } from '../config/schema.ts'
import type { Places } from '../effects/acts.ts'
import { isInside, realFolder } from '../effects/paths.ts'
import { withoutTilde } from '../home.ts'
import { packageFile } from '../install.ts'

const PROGRAM = ['dist', 'model', 'plugins', 'package.json'].map(packageFile)
const SCRATCH = [...new Set([tmpdir(), '/tmp', '/var/tmp'])]
const USER_HOME = homedir()

export const absoluteFor = (userHome: string) => (path: string, base: string) =>
  resolve(base, withoutTilde(path, userHome))

/** The folders of a session that began in `began`, and the config as that workspace tightens it. */
export async function placesOf(
  core: { home: string; config: Config },
  began: string | undefined,
  userHome = USER_HOME,
) {
  const absolute = absoluteFor(userHome)
  // With the home or the root as its workspace, a session could edit everything that matters.
  const usable = (folders: string[]) =>
    folders
      .map((folder) => absolute(folder, userHome))
      .filter((folder) => !isInside(realFolder(userHome), realFolder(folder)))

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
  return { config, project, places }
}
