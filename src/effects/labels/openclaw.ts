import {
  acts,
  drivesProcess,
  editsFile,
  local,
  patchesFiles,
  reads,
  readsFile,
  steers,
  unlessAction,
  withMedia,
} from './assistant.ts'
import type { Label, Labels } from './schema.ts'
import { each, roles } from './table.ts'

/** It can turn plugins and approvals off. The adapter names the file that would change. */
const configuresHost: Label = { effect: 'edit', args: { settings_file: 'path' } }

const sendsMessage: Label = {
  effect: 'message',
  provenance: 'trusted',
  chat: true,
  args: roles({
    destination: 'target targets',
    text: 'message caption voiceText quoteText filename',
    value: `action channel accountId replyTo threadId messageId emoji remove silent dryRun final asVoice asDocument
      forceDocument`,
    path: 'files',
  }),
}

const opensPage: Label = {
  effect: 'fetch',
  args: roles({ destination: 'url targetUrl', value: 'action profile target targetId label timeoutMs' }),
}

/** The tools of OpenClaw 2026.9. */
export const OPENCLAW: Labels = {
  exec: {
    effect: 'shell',
    args: {
      command: 'command',
      workdir: 'path',
      title: 'text',
      ...roles({ value: 'yieldMs background timeout timeoutSeconds pty ask' }),
    },
  },
  process: drivesProcess,
  // The person's own shell, whose output no command of the agent's accounts for.
  terminal: unlessAction(
    unlessAction({ effect: 'shell', args: { data: 'command' } }, 'list read', reads),
    'resize close',
    local,
  ),
  ...each(readsFile, 'read ls'),
  write: { ...editsFile, creates: true },
  edit: editsFile,
  apply_patch: patchesFiles,

  web_search: { effect: 'search', provenance: 'web', returns: { urls: 'url' } },
  x_search: { effect: 'search', provenance: 'web' },
  web_fetch: { effect: 'fetch', args: { url: 'destination', ...roles({ value: 'extractMode maxChars' }) } },
  browser: unlessAction(
    unlessAction(acts, 'open navigate', opensPage),
    'doctor status start stop profiles tabs focus close snapshot screenshot console requests errors text',
    reads,
  ),

  ...each(withMedia('read', 'prompt', 'pages model maxBytesMb maxImages'), 'view_image pdf'),
  ...each(
    withMedia('search', 'prompt lyrics', 'action model size aspectRatio resolution count durationSeconds'),
    'image_generate video_generate music_generate',
  ),
  tts: { effect: 'search', provenance: 'trusted' },

  message: unlessAction(
    unlessAction(unlessAction(acts, 'send reply thread-reply react', sendsMessage), 'delete unsend', {
      effect: 'delete',
    }),
    'read search reactions list-pins emoji-list thread-list channel-list channel-info member-info',
    reads,
  ),

  ...each(local, 'tool_search tool_describe memory_search memory_get ask_user progress_card heartbeat_respond'),
  ...each(local, 'session_status sessions_yield subagents agents_list agents_wait get_goal theme'),
  ...each(local, 'github_identity_status dismiss_task'),
  ...each(reads, 'wiki_get wiki_search wiki_status'),
  // Another harness's or machine's tools pass through no hook of ours, and a clone asks a forge for any name.
  sessions_spawn: {
    ...local,
    when: [
      { ...acts, if: { runtime: ['acp'] } },
      { ...acts, if: { in_cloud: [true] } },
      { ...acts, if: { projectGitUrl: true } },
    ],
  },
  // Other conversations, each with a taint of its own.
  ...each(reads, 'sessions_list sessions_history sessions_search conversations_list transcripts'),
  ...each(acts, 'sessions_send conversations_send conversations_turn github_publish'),
  ...each(steers, 'create_goal update_goal skill_workshop intent'),
  ...each(unlessAction(unlessAction(steers, 'status list get next_check', local), 'runs', reads), 'automations cron'),

  secrets: { effect: 'account' },
  gateway: unlessAction(unlessAction(configuresHost, 'update.run', steers), 'config.get config.schema.lookup', {
    ...reads,
    sensitive: true,
  }),
  plugins: unlessAction(configuresHost, 'list inspect search', reads),
  openclaw: configuresHost,
}
