import { existsSync, readdirSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { parseEnv } from 'node:util'
import { textIn } from '../../files.ts'
import { canBeOwner } from '../assistant/owners.ts'
import type { Surroundings } from '../setup/host.ts'
import { enabledIn, type Settings } from '../setup/syntax.ts'

/** Hermes' own tools, by the toolsets that turn them off. It leaves out `todo` and `clarify`, which touch nothing. */
export const TOOLSETS: Record<string, string[]> = {
  terminal: ['terminal', 'process'],
  file: ['read_file', 'write_file', 'patch', 'search_files'],
  code_execution: ['execute_code'],
  web: ['web_search', 'web_extract'],
  browser: ['browser_*'],
  computer_use: ['computer_use'],
  delegation: ['delegate_task'],
  cronjob: ['cronjob'],
  skills: ['skills_list', 'skill_view', 'skill_manage'],
  memory: ['memory'],
  session_search: ['session_search'],
  vision: ['vision_analyze'],
  video: ['video_analyze'],
  image_gen: ['image_generate'],
  video_gen: ['video_generate', 'xai_video_*'],
  tts: ['text_to_speech'],
  x_search: ['x_search'],
  homeassistant: ['ha_*'],
  kanban: ['kanban_*'],
  project: ['project_*'],
  discord: ['discord'],
  discord_admin: ['discord_admin'],
  feishu_doc: ['feishu_doc_read'],
  feishu_drive: ['feishu_drive_*'],
  yuanbao: ['yb_*'],
  spotify: ['spotify_*'],
}

function usualRoot({ env, userHome }: Surroundings): string {
  if (process.platform !== 'win32') return join(userHome, '.hermes')
  return join(env.LOCALAPPDATA || join(userHome, 'AppData', 'Local'), 'hermes')
}

/** The folder of the profile to set up. */
export function hermesHome(where: Surroundings): string {
  if (where.env.HERMES_HOME) return resolve(where.env.HERMES_HOME)
  const root = usualRoot(where)
  const active = textIn(join(root, 'active_profile'))?.trim()
  return active && active !== 'default' ? join(root, 'profiles', active) : root
}

function profilesIn(root: string): string[] {
  const folder = join(root, 'profiles')
  return [root, ...(existsSync(folder) ? readdirSync(folder) : []).map((name) => join(folder, name))]
}

/** Each profile has a config and plugins of its own, and `HERMES_HOME` may be the root of several. */
export function everyHome(where: Surroundings): string[] {
  const homes = new Set([hermesHome(where), usualRoot(where)].flatMap(profilesIn))
  return [...homes].filter((home) => existsSync(join(home, 'config.yaml')))
}

export const variablesIn = (home: string): Record<string, string | undefined> =>
  parseEnv((textIn(join(home, '.env')) ?? '').replace(/^\ufeff/, '')) as Record<string, string>

/** The chat services that Hermes ships. A name comes before any that it begins with. */
const SERVICES = `bluebubbles dingtalk discord email feishu google_chat irc line matrix mattermost ntfy photon qq signal
  simplex slack sms teams telegram wecom_callback wecom weixin whatsapp_cloud whatsapp yuanbao`.split(/\s+/)

const channelOf = (service: string): string => (service === 'qq' ? 'qqbot' : service)

/** A plugin's service is known by its list of senders. */
function serviceOf(variable: string): string[] {
  const name = variable.toLowerCase()
  const service = SERVICES.find((it) => name.startsWith(`${it}_`)) ?? /^([a-z]+)_allowed_users$/.exec(name)?.[1]
  return service && service !== 'gateway' ? [service] : []
}

/** Each chat service that has any setting. One needs no list of senders: they can pair, or all be let in. */
export function channelsOf(home: string, at: Settings): string[] {
  const set = Object.entries(variablesIn(home)).filter(([, value = '']) => !/^\s*(?:false)?\s*$/i.test(value))
  const configured = [at('platforms'), at('gateway', 'platforms')].flatMap(enabledIn)
  const chats = configured.filter((name) => SERVICES.map(channelOf).includes(name))
  return [...new Set([...set.flatMap(([name]) => serviceOf(name)).map(channelOf), ...chats])]
}

/** On each service, the only person who is listed as a sender, or the one who is also its home chat. */
export function ownersOf(home: string): string[] {
  const variables = variablesIn(home)
  const owners = Object.entries(variables).flatMap(([name, list = '']) => {
    const [service] = serviceOf(name)
    if (!service || name !== `${service.toUpperCase()}_ALLOWED_USERS`) return []
    // WhatsApp's ids come as numbers or as addresses, and the shim gives the digits alone.
    const plain = (id = '') => (service.startsWith('whatsapp') ? id.replace(/\+|[:@].*/g, '') : id).trim()
    const allowed = list.split(',').map(plain).filter(Boolean)
    const homeChat = plain(variables[`${service.toUpperCase()}_HOME_CHANNEL`])
    return allowed.filter((id) => allowed.length === 1 || id === homeChat).map((id) => `${channelOf(service)}:${id}`)
  })
  return owners.filter(canBeOwner)
}
