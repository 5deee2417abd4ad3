import { own } from '../../json.ts'
import { IDE } from './claude-code.ts'
import { GLOVEBOX, OWN_SERVERS } from './glovebox.ts'
import type { Labels } from './schema.ts'
import { GITHUB } from './servers/github.ts'
import { CALENDAR, GMAIL } from './servers/google.ts'
import { FILESYSTEM, GIT, MEMORY, SEQUENTIAL_THINKING, TIME } from './servers/local.ts'
import { PLAYWRIGHT } from './servers/playwright.ts'
import { SLACK } from './servers/slack.ts'
import { BRAVE, FETCH, TAVILY } from './servers/web.ts'
import { each } from './table.ts'

/** Well-known MCP servers, by their names as `plainName` spells them. */
const SERVERS: Readonly<Record<string, Labels>> = {
  ...each(FILESYSTEM, 'filesystem file-system fs'),
  ...each(IDE, 'ide'),
  ...each(GIT, 'git'),
  ...each(MEMORY, 'memory'),
  ...each(TIME, 'time'),
  ...each(SEQUENTIAL_THINKING, 'sequential-thinking sequentialthinking'),
  ...each(FETCH, 'fetch'),
  ...each(BRAVE, 'brave brave-search'),
  ...each(TAVILY, 'tavily mcp.tavily.com'),
  ...each(GITHUB, 'github api.githubcopilot.com'),
  ...each(PLAYWRIGHT, 'playwright'),
  ...each(SLACK, 'slack'),
  ...each(GMAIL, 'gmail gmail-autoauth'),
  ...each(CALENDAR, 'calendar google-calendar gcal'),
}

/** `mcp-server-git`, `Git_MCP` and Claude Code's `plugin_git_git` are all `git`. Any other word makes it another server. */
const plainName = (server: string): string =>
  server
    .toLowerCase()
    .replace(/^plugin_([^_]+)_\1$/, '$1')
    .split(/[-_ ]/)
    .filter((word) => word !== 'mcp' && word !== 'server')
    .join('-')

/** The labels for the server that the user gave this name. What a server calls itself never counts. */
export const serverLabels = (server: string): Labels | undefined =>
  OWN_SERVERS.test(server) ? GLOVEBOX : own(SERVERS, plainName(server))
