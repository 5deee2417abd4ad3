import { existsSync, readdirSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { parseEnv } from 'node:util'
import { textIn } from '../../files.ts'
import type { Surroundings } from '../setup/host.ts'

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

/** The folder of the profile that `hermes` would use. */
export function hermesHome({ env, userHome }: Surroundings): string {
  if (env.HERMES_HOME) return resolve(env.HERMES_HOME)
  const root = join(userHome, '.hermes')
  const active = textIn(join(root, 'active_profile'))?.trim()
  return active && active !== 'default' ? join(root, 'profiles', active) : root
}

/** Each profile has a config and plugins of its own. */
export function everyHome(where: Surroundings): string[] {
  const root = join(where.userHome, '.hermes')
  const profiles = existsSync(join(root, 'profiles')) ? readdirSync(join(root, 'profiles')) : []
  const homes = new Set([hermesHome(where), root, ...profiles.map((name) => join(root, 'profiles', name))])
  return [...homes].filter((home) => existsSync(join(home, 'config.yaml')))
}

export const variablesIn = (home: string): Record<string, string | undefined> =>
  parseEnv((textIn(join(home, '.env')) ?? '').replace(/^\ufeff/, '')) as Record<string, string>

/** Each chat service with a list of who may write, and its owner: the only one listed, or the one who is its home chat. */
export function channelsOf(home: string): { channel: string; owner: string | undefined }[] {
  const variables = variablesIn(home)
  return Object.entries(variables).flatMap(([name, list = '']) => {
    const prefix = /^([A-Z]+)_ALLOWED_USERS$/.exec(name)?.[1]
    const allowed = list
      .split(',')
      .map((id) => id.trim())
      .filter((id) => /^[^\s*]+$/.test(id))
    if (!prefix || prefix === 'GATEWAY' || list.trim() === '') return []
    const id = allowed.length === 1 ? allowed[0] : allowed.find((id) => id === variables[`${prefix}_HOME_CHANNEL`])
    const channel = prefix.toLowerCase()
    // Anyone can write a mail's From line.
    return [{ channel, owner: id && channel !== 'email' ? `${channel}:${id}` : undefined }]
  })
}
