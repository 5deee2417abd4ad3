import {
  all,
  drivesProcess,
  each,
  editsFile,
  local,
  patchesFiles,
  readsFile,
  steers,
  unlessAction,
  withMedia,
} from './assistant.ts'
import type { Label, Labels } from './schema.ts'

const reads: Label = { effect: 'read' }
/** A click or a key can submit a form, in a browser that may be signed in. */
const acts: Label = { effect: 'send' }

/** The tools of Hermes 0.19. `execute_code` has no label, since nothing is known about what its Python does. */
export const HERMES: Labels = {
  terminal: {
    effect: 'shell',
    args: {
      command: 'command',
      workdir: 'path',
      ...all('value', 'background timeout pty notify_on_complete watch_patterns'),
    },
  },
  process: drivesProcess,
  ...each('read_file search_files', readsFile),
  write_file: { ...editsFile, creates: true },
  patch: patchesFiles,

  web_search: { effect: 'search', provenance: 'web', returns: { urls: 'url' } },
  x_search: { effect: 'search', provenance: 'web' },
  web_extract: { effect: 'fetch', args: { urls: 'destination', char_limit: 'value' } },
  browser_navigate: { effect: 'fetch', args: { url: 'destination' } },
  ...each('browser_snapshot browser_scroll browser_back browser_get_images browser_vision', reads),
  ...each('browser_click browser_type browser_press browser_dialog browser_cdp', acts),
  browser_console: { ...reads, when: [{ ...acts, if: { expression: true } }] },
  computer_use: unlessAction(acts, 'capture wait list_apps list_windows', reads),

  ...each('vision_analyze video_analyze', withMedia('read', 'question', 'detail')),
  ...each(
    'image_generate video_generate',
    withMedia('search', 'prompt negative_prompt', 'aspect_ratio duration resolution audio seed model'),
  ),
  text_to_speech: {
    effect: 'search',
    provenance: 'trusted',
    when: [{ if: { output_path: true }, effect: 'edit', provenance: 'trusted', args: { output_path: 'path' } }],
  },

  ...each('todo clarify delegate_task close_terminal skills_list skill_view project_list', local),
  ...each('tool_search tool_describe', local),
  ...each('memory skill_manage', steers),
  cronjob: unlessAction(steers, 'list', local),
  // Other conversations, the person's own terminal, and a board that other agents write to.
  ...each('session_search read_terminal kanban_show kanban_list kanban_attachments', reads),
  kanban_heartbeat: local,
  ...each('kanban_create kanban_comment kanban_complete kanban_block kanban_unblock kanban_link', steers),

  ...each('ha_list_entities ha_get_state ha_list_services spotify_search spotify_albums', reads),
  ...each('feishu_doc_read feishu_drive_list_comments feishu_drive_list_comment_replies', reads),
  discord: unlessAction(acts, 'search_members fetch_messages', reads),
}
