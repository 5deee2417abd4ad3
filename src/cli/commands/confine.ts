import { resolve } from 'node:path'
import type { Command } from 'commander'
import { loadConfig } from '../../config/load.ts'
import { isInside } from '../../effects/path-match.ts'
import { settingOf } from '../../guard/setting.ts'
import { resolveHome } from '../../home.ts'
import { emptyState } from '../../policy/state.ts'
import { confine, endLike } from '../../sandbox/confine/confine.ts'
import { realOrSame } from '../../sandbox/confine/files.ts'

export function define(command: Command): void {
  command
    .argument('<command...>', 'the program and its arguments, after --')
    .option('--workspace <dir>', 'the folder that it may change', '.')
    .option('--session <id>', "share this session's private network and /tmp (default: those of the workspace)")
    .passThroughOptions()
    .action(async (argv: string[], options: { workspace: string; session?: string }) => {
      const [home, workspace] = [resolveHome(), realOrSame(resolve(options.workspace))]
      const { places } = await settingOf({ home, config: await loadConfig(home) }, emptyState(), { workspace })
      const ending = await confine({
        ...{ argv, home, workspace: [workspace], group: options.session ?? workspace, installs: [], since: 0 },
        cwd: isInside(process.cwd(), workspace) ? process.cwd() : workspace,
        readOnly: [...places.outbound, ...places.external, ...places.guard],
      })
      endLike(ending)
    })
}
