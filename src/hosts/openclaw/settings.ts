import { join, resolve } from 'node:path'
import { withoutTilde } from '../../home.ts'
import { recordOf, stringsIn } from '../../json.ts'
import { canBeOwner } from '../assistant/owners.ts'
import type { Surroundings } from '../setup/host.ts'
import { enabledIn, type Settings } from '../setup/syntax.ts'
import { addressOf } from './events.ts'
import { withIncludes } from './includes.ts'

/** OpenClaw's own tools, by the groups that its tool policy knows. The last are those of its bundled plugins. */
const GROUPS: Record<string, string> = {
  fs: 'read write edit apply_patch ls',
  runtime: 'exec process code_execution secrets',
  web: 'web_search web_fetch x_search',
  ui: 'browser screen theme dashboard terminal portal canvas show_widget',
  nodes: 'nodes computer mobile_ui',
  media: 'view_image image_generate music_generate video_generate tts pdf',
  memory: 'memory_search memory_get',
  sessions: `sessions sessions_list sessions_history sessions_search sessions_send sessions_spawn sessions_yield subagents
    conversations_list conversations_send conversations_turn github_identity_status github_publish agents_wait
    session_status suggest_task dismiss_task`,
  agents: 'agents_list get_goal create_goal update_goal progress_card ask_user skill_workshop',
}
const UNGROUPED =
  'automations gateway plugins openclaw transcripts intent file_fetch file_write dir_list dir_fetch node_inference talk_voice'.split(
    ' ',
  )
const ALIASES: Record<string, string> = { exec: 'bash', automations: 'cron' }

/** What `--sandboxed` denies: all but `message` and `heartbeat_respond`, with which the agent answers. */
export const NATIVE_TOOLS = [...Object.keys(GROUPS).map((group) => `group:${group}`), ...UNGROUPED]

export function stateFolder({ env, userHome }: Surroundings): string {
  const home = env.OPENCLAW_HOME || userHome
  const profile = env.OPENCLAW_PROFILE && env.OPENCLAW_PROFILE !== 'default' ? `-${env.OPENCLAW_PROFILE}` : ''
  return resolve(withoutTilde(env.OPENCLAW_STATE_DIR || join(home, `.openclaw${profile}`), userHome))
}

export const configFile = (where: Surroundings): string =>
  resolve(
    withoutTilde(where.env.OPENCLAW_CONFIG_PATH ?? '', where.userHome) || join(stateFolder(where), 'openclaw.json'),
  )

/** The config as OpenClaw sees it, and its files. */
export function settingsOf(where: Surroundings): { at: Settings; files: string[] } {
  const { value, files } = withIncludes(configFile(where))
  return { at: (...path) => path.reduce((node, key) => recordOf(node)[key], value), files }
}

export const channelsOf = (at: Settings): string[] =>
  enabledIn(at('channels')).filter((name) => !['defaults', 'modelByChannel'].includes(name))

/** An entry of a list of senders, in any spelling that OpenClaw takes. */
const senderOn = (channel: string, entry: string): string =>
  addressOf(
    channel,
    entry
      .trim()
      .replace(/^tg:/i, '')
      .replace(/^<@!?(\w+)>$/, '$1'),
  )

/** Who may write to a channel in private, on any of its accounts. */
function allowedOn(at: Settings, channel: string): string[] {
  const accounts = [at('channels', channel), ...Object.values(recordOf(at('channels', channel, 'accounts')))]
  const lists = accounts.map(recordOf).flatMap(({ allowFrom, dm }) => [allowFrom, recordOf(dm).allowFrom])
  return [...new Set(lists.flatMap(stringsIn).map((entry) => senderOn(channel, entry)))]
}

/** OpenClaw's own owners. Failing those, anyone who is the only person allowed on a channel. */
export function ownersOf(at: Settings): string[] {
  const channels = channelsOf(at)
  const declared = stringsIn(at('commands', 'ownerAllowFrom'))
  const owners = declared.flatMap((entry) => {
    const named = /^(?!user:)([a-z][\w-]*):/.exec(entry)?.[1]
    // One that names no channel is the owner on each.
    return (named ? [named === 'tg' ? 'telegram' : named] : channels).map((channel) => senderOn(channel, entry))
  })
  const sole = channels.map((channel) => allowedOn(at, channel)).filter((allowed) => allowed.length === 1)
  return (declared.length > 0 ? owners : sole.flat()).filter(canBeOwner)
}

/** The native tools that `tools.allow` and `tools.deny` leave on. An agent's own lists can only narrow these. */
export function nativeToolsOn(at: Settings): string[] {
  const covers = (list: string[], tool: string, group = '') =>
    list.some((entry) => {
      const pattern = new RegExp(
        `^${entry
          .trim()
          .replace(/[^\w*]/g, '\\$&')
          .replace(/\*+/g, '.*')}$`,
        'i',
      )
      return [tool, ALIASES[tool] ?? tool].some((name) => pattern.test(name)) || entry === `group:${group}`
    })
  const [allow, deny] = [stringsIn(at('tools', 'allow')), stringsIn(at('tools', 'deny'))]
  const isNarrowed = allow.length > 0 && !allow.some((entry) => /^group:(?:openclaw|automation|plugins)$/.test(entry))
  const grouped = Object.entries(GROUPS).flatMap(([group, tools]) =>
    tools.split(/\s+/).map((tool) => ({ tool, group })),
  )
  return [...grouped, ...UNGROUPED.map((tool) => ({ tool, group: undefined }))]
    .filter(({ tool, group }) => !covers(deny, tool, group) && (!isNarrowed || covers(allow, tool, group)))
    .map(({ tool }) => tool)
}
