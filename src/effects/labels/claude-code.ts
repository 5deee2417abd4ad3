import type { Label, Labels } from './schema.ts'

const local: Label = { effect: 'local', provenance: 'trusted' }
const edit: Label = { effect: 'edit', provenance: 'trusted', args: { file_path: 'path' } }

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
  Read: { effect: 'read', provenance: 'files', args: { file_path: 'path' } },
  Grep: { effect: 'read', provenance: 'files', args: { path: 'path' } },
  Glob: { effect: 'read', provenance: 'files', args: { path: 'path' } },
  Write: { ...edit, creates: true },
  Edit: edit,
  MultiEdit: edit,
  NotebookEdit: { ...edit, args: { notebook_path: 'path' } },
  WebFetch: { effect: 'fetch', args: { url: 'destination', prompt: 'text' } },
  WebSearch: { effect: 'search', provenance: 'web', returns: { urls: 'url' } },
  Agent: local,
  Task: local,
  Skill: local,
  TodoWrite: local,
  AskUserQuestion: local,
  EnterPlanMode: local,
  ExitPlanMode: local,
  ToolSearch: local,
}
