import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import type { Command } from 'commander'
import { loadConfig } from '../../config/load.ts'
import { isInside } from '../../effects/path-match.ts'
import { realOrSame } from '../../files.ts'
import { settingOf } from '../../guard/setting.ts'
import { resolveHome } from '../../home.ts'
import { emptyState } from '../../policy/state.ts'
import { confine, endLike } from '../../sandbox/confine/confine.ts'
import { groupFolder } from '../../sandbox/confine/job.ts'

const statOf = (path: string) => statSync(path, { throwIfNoEntry: false })

export function define(command: Command): void {
  command
    .argument('<command...>', 'the program and its arguments, after --')
    .option('--workspace <dir>', 'the folder that it may change', '.')
    .option('--session <id>', "share this session's private network and /tmp (default: those of the workspace)")
    .passThroughOptions()
    .action(async (argv: string[], options: { workspace: string; session?: string }) => {
      const [home, workspace] = [resolveHome(), realOrSame(resolve(options.workspace))]
      const cwd = isInside(process.cwd(), workspace) ? process.cwd() : workspace
      const group = options.session ?? workspace
      const core = { home, config: await loadConfig(home) }
      const { places, effectsOf } = await settingOf(core, emptyState(), { workspace, host: 'claude-code' })
      // There is no taint to go by, so a lockfile counts as the user's until confined code has had a chance at it.
      const since = Math.ceil(statOf(groupFolder(home, group))?.birthtimeMs ?? Date.now())
      const installs = effectsOf({ tool: 'Bash', args: { command: argv }, cwd })
        .acts.filter((act) => act.kind === 'install')
        .filter(({ inputs }) => inputs.every((input) => (statOf(input)?.ctimeMs ?? 0) <= since))
      const readOnly = [...places.outbound, ...places.external, ...places.guard]
      endLike(await confine({ argv, cwd, home, group, workspace: [workspace], readOnly, installs, since }))
    })
}
