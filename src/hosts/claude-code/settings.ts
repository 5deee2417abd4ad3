import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { type ParseError, parse } from 'jsonc-parser'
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

/** Claude Code 2.1 passes over a whole settings file that has a comment or a trailing comma, and so over its hooks. */
export function whyIgnored(file: string): string | undefined {
  const text = textIn(file)?.replace(/^\ufeff/, '') ?? ''
  const errors: ParseError[] = []
  parse(text, errors, { disallowComments: true, allowEmptyContent: true })
  const line = errors[0] && text.slice(0, errors[0].offset).split('\n').length
  return line ? `Claude Code ignores ${file}, hooks and all, since it is not plain JSON at line ${line}.` : undefined
}

export const MAKE_PLAIN = 'Take its comments and trailing commas out.'

/** The patterns of the user's `ask` and `deny` rules for shell commands. */
export const limitingRules = (where: Locations): string[] =>
  settingsFiles(where).flatMap(({ file }) => {
    const { ask, deny } = recordOf(settingsIn(file).permissions)
    return [ask, deny].flat().flatMap((rule) => /^Bash\((.*)\)$/s.exec(String(rule))?.[1] ?? [])
  })
