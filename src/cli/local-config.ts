import { loadConfig } from '../config/load.ts'
import { loadProjectConfig, tightened } from '../config/project.ts'
import type { Config } from '../config/schema.ts'
import { resolveHome } from '../home.ts'

/** The home's config, tightened by the `glovebox.json` of the folder that the command runs in. */
export async function loadLocalConfig(): Promise<Config> {
  const [config, project] = await Promise.all([loadConfig(resolveHome()), loadProjectConfig(process.cwd())])
  return project ? tightened(config, project) : config
}
