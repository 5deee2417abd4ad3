import type { Label, Labels } from './schema.ts'
import { each } from './table.ts'

const local: Label = { effect: 'local', provenance: 'trusted' }
const edit: Label = { effect: 'edit', provenance: 'trusted', args: { file_path: 'path' } }
const lookup: Label = { effect: 'read' }
const steer: Label = { effect: 'steer', provenance: 'trusted' }
const search: Label = { effect: 'read', provenance: 'files', args: { path: 'path' } }

/** An agent that runs in the cloud is out of the hook's sight. */
const agent: Label = { ...local, when: [{ if: { isolation: ['remote'] }, effect: 'send' }] }

/**
 * The tools of Claude Code 2.1.358, and those of earlier versions that it has dropped. Left unlabelled, so that they
 * ask once tainted: PowerShell, which the shell analysis cannot read, and Artifact, Projects and RemoteTrigger.
 */
export const CLAUDE_CODE: Labels = {
  Bash: {
    effect: 'shell',
    args: {
      command: 'command',
      description: 'text',
      timeout: 'value',
      run_in_background: 'value',
      dangerouslyDisableSandbox: 'value',
    },
  },
  Monitor: {
    effect: 'shell',
    args: { command: 'command', description: 'text', timeout_ms: 'value', persistent: 'value' },
    when: [{ if: { ws: true }, effect: 'send', args: { 'ws.url': 'destination' } }],
  },

  Read: { ...search, args: { file_path: 'path' } },
  NotebookRead: { ...search, args: { notebook_path: 'path' } },
  LSP: { ...search, args: { filePath: 'path' } },
  Grep: { ...search, searches: 'all' },
  Glob: search,
  LS: search,
  Write: { ...edit, creates: true },
  Edit: edit,
  MultiEdit: edit,
  NotebookEdit: { ...edit, args: { notebook_path: 'path' } },

  WebFetch: { effect: 'fetch', args: { url: 'destination', prompt: 'text', offset: 'value' } },
  WebSearch: { effect: 'search', provenance: 'web', returns: { urls: 'url' } },
  ...each(lookup, 'ListMcpResourcesTool ReadMcpResourceDirTool ReadNotifications'),
  // A server may fetch whatever address it is asked to read.
  ReadMcpResourceTool: { effect: 'search' },

  Agent: agent,
  Task: agent,
  // Every call of a workflow's agents passes through the hook.
  ...each(
    local,
    'Workflow SubagentHandback Skill ToolSearch RefreshMcpTools StructuredOutput ReportFindings ListAgents',
  ),
  ...each(local, 'TodoWrite TaskCreate TaskGet TaskUpdate TaskList TaskStop TaskOutput BashOutput KillShell'),
  ...each(local, 'TodoRead KillBash SlashCommand'),
  ...each(local, 'AskUserQuestion EnterPlanMode ExitPlanMode EnterWorktree PushNotification CronList'),
  ExitWorktree: { ...local, when: [{ if: { discard_changes: [true] }, effect: 'delete', provenance: 'trusted' }] },
  // It reaches other sessions too, which have not read what this one has.
  SendMessage: {
    effect: 'message',
    provenance: 'trusted',
    args: { to: 'destination', summary: 'text', message: 'text', notify_when_idle: 'value' },
  },

  ...each(steer, 'CronCreate CronDelete propose_skills ProposeGoal'),
  ScheduleWakeup: { ...steer, when: [{ if: { stop: [true] }, ...local }] },
}

/** The server of its editor extension. Diagnostics are about the project's own files. */
export const IDE: Labels = { getDiagnostics: { ...search, args: { uri: 'value' } } }
