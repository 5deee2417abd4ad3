import { existsSync, readdirSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { userState } from '../claude-code/settings.ts'
import type { Surroundings } from '../setup/host.ts'

const AGENTS: [file: RegExp, agent: string][] = [
  [/\/claude_desktop_config\.json$/, 'claude-desktop'],
  [/\/\.cursor\/[^/]+$/, 'cursor'],
  [/\/(?:\.vscode|\.devcontainer|(?:Code[^/]*|VSCodium)\/User)\/|\.code-workspace$|\/mcp-config\.json$/, 'vscode'],
  [/\/\.(?:claude|mcp)\.json$/, 'claude-code'],
]

/**
 * One name for all of a client's files, since one model reads from all of their servers. Claude Code and VS Code both
 * read a project's `.mcp.json`. VS Code has the better claim, since under Claude Code's hook the name is not used.
 */
export function agentFor(file: string, usesVsCode = false): string {
  if (usesVsCode && basename(file) === '.mcp.json') return 'vscode'
  return AGENTS.find(([pattern]) => pattern.test(file.replaceAll('\\', '/')))?.[1] ?? 'default'
}

/** The project that a config belongs to, which is also its `${workspaceFolder}`. */
export function projectOf(file: string, userHome: string): string | undefined {
  const folder = dirname(file)
  if (/^\.mcp\.json$|\.code-workspace$/.test(basename(file))) return folder
  const isInProject = /^\.(?:vscode|cursor|devcontainer)$/.test(basename(folder)) && dirname(folder) !== userHome
  return isInProject ? dirname(folder) : undefined
}

function appFolder({ userHome, env }: Surroundings): string {
  if (process.platform === 'darwin') return join(userHome, 'Library', 'Application Support')
  return (process.platform === 'win32' ? env.APPDATA : env.XDG_CONFIG_HOME) || join(userHome, '.config')
}

function vsCodeProfiles(user: string): string[] {
  const more = join(user, 'profiles')
  return [user, ...(existsSync(more) ? readdirSync(more).map((name) => join(more, name)) : [])]
}

/** Where the clients keep their servers, for this user and this project. The files need not exist. */
export function usualFiles(where: Surroundings): string[] {
  const { userHome, cwd, env } = where
  const apps = appFolder(where)
  const profiles = ['Code', 'Code - Insiders', 'VSCodium'].flatMap((app) => vsCodeProfiles(join(apps, app, 'User')))
  return [
    join(apps, 'Claude', 'claude_desktop_config.json'),
    join(userHome, '.cursor', 'mcp.json'),
    ...profiles.flatMap((profile) => [join(profile, 'mcp.json'), join(profile, 'settings.json')]),
    join(env.COPILOT_HOME || join(userHome, '.copilot'), 'mcp-config.json'),
    userState({ userHome, configDir: env.CLAUDE_CONFIG_DIR || undefined }),
    ...['.cursor/mcp.json', '.vscode/mcp.json', '.mcp.json'].map((name) => join(cwd, name)),
  ]
}
