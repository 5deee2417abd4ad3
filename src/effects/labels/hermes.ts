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
import type { Labels } from './schema.ts'
import { each, roles } from './table.ts'

/** The tools of Hermes 0.19. `execute_code` has no label, since nothing is known about what its Python does. */
export const HERMES: Labels = {
  terminal: {
    effect: 'shell',
    args: {
      command: 'command',
      workdir: 'path',
      ...roles({ value: 'background timeout pty notify_on_complete watch_patterns' }),
    },
  },
  process: drivesProcess,
  read_file: readsFile,
  // It runs ripgrep, in which a glob brings back the hidden files that it matches.
  search_files: {
    ...readsFile,
    searches: 'visible',
    when: [
      { ...readsFile, if: { target: ['files'] } },
      { ...readsFile, if: { file_glob: true }, searches: 'all' },
    ],
  },
  write_file: { ...editsFile, creates: true },
  patch: patchesFiles,

  web_search: { effect: 'search', provenance: 'web', returns: { urls: 'url' } },
  x_search: { effect: 'search', provenance: 'web' },
  web_extract: { effect: 'fetch', args: { urls: 'destination', char_limit: 'value' } },
  browser_navigate: { effect: 'fetch', args: { url: 'destination' } },
  ...each(reads, 'browser_snapshot browser_scroll browser_back browser_get_images browser_vision'),
  ...each(acts, 'browser_click browser_type browser_press browser_dialog browser_cdp'),
  browser_console: { ...reads, when: [{ ...acts, if: { expression: true } }] },
  computer_use: unlessAction(acts, 'capture wait list_apps list_windows', reads),

  ...each(withMedia('read', 'question', 'detail'), 'vision_analyze video_analyze'),
  ...each(
    withMedia('search', 'prompt negative_prompt', 'aspect_ratio duration resolution audio seed model'),
    'image_generate video_generate',
  ),
  text_to_speech: {
    effect: 'search',
    provenance: 'trusted',
    when: [{ if: { output_path: true }, effect: 'edit', provenance: 'trusted', args: { output_path: 'path' } }],
  },

  ...each(local, 'todo clarify delegate_task close_terminal skills_list skill_view project_list'),
  ...each(local, 'tool_search tool_describe'),
  ...each(steers, 'memory skill_manage'),
  cronjob: unlessAction(steers, 'list', local),
  // Other conversations, the person's own terminal, and a board that other agents write to.
  ...each(reads, 'session_search read_terminal kanban_show kanban_list kanban_attachments'),
  kanban_heartbeat: local,
  ...each(steers, 'kanban_create kanban_comment kanban_complete kanban_block kanban_unblock kanban_link'),

  ...each(reads, 'ha_list_entities ha_get_state ha_list_services spotify_search spotify_albums'),
  ...each(reads, 'feishu_doc_read feishu_drive_list_comments feishu_drive_list_comment_replies'),
  ...each(reads, 'yb_query_group_info yb_query_group_members yb_search_sticker'),
  discord: unlessAction(acts, 'search_members fetch_messages', reads),
}
