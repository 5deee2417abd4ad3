import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from 'jsonc-parser'
import { textIn } from '../../files.ts'
import { recordOf } from '../../json.ts'

export interface Locations {
  userHome: string
  /** `$CLAUDE_CONFIG_DIR`. */
  configDir?: string | undefined
  project?: string | undefined
}

const MANAGED = process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code'

export const managedSettings = join(MANAGED, 'managed-settings.json')

export const configFolder = ({ userHome, configDir }: Locations): string => configDir ?? join(userHome, '.claude')

export const userSettings = (where: Locations): string => join(configFolder(where), 'settings.json')

/** Where the user's MCP servers are listed. */
export const userState = ({ userHome, configDir }: Locations): string => join(configDir ?? userHome, '.claude.json')

/** Claude Code's settings files, each overriding those before it. They need not exist. */
export function settingsFiles(where: Locations): { scope: 'user' | 'project' | 'managed'; file: string }[] {
  const { project } = where
  const dropIns = join(MANAGED, 'managed-settings.d')
  const managed = existsSync(dropIns) ? readdirSync(dropIns).filter((name) => name.endsWith('.json')) : []
  const local = project ? ['settings.json', 'settings.local.json'].map((name) => join(project, '.claude', name)) : []
  return [
    { scope: 'user', file: userSettings(where) },
    ...local.filter((file) => file !== userSettings(where)).map((file) => ({ scope: 'project' as const, file })),
    ...[managedSettings, ...managed.sort().map((name) => join(dropIns, name))].map((file) => ({
      scope: 'managed' as const,
      file,
    })),
  ]
}

/** As much of a JSON file as can be made out. */
export function settingsIn(file: string): Record<string, unknown> {
  return recordOf(parse(textIn(file) ?? ''))
}

/** The patterns of the user's `ask` and `deny` rules for shell commands. */
export const limitingRules = (where: Locations): string[] =>
  settingsFiles(where).flatMap(({ file }) => {
    const { ask, deny } = recordOf(settingsIn(file).permissions)
    return [ask, deny].flat().flatMap((rule) => /^Bash\((.*)\)$/s.exec(String(rule))?.[1] ?? [])
  })
