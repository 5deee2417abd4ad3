import type { Label, Labels } from '../schema.ts'
import { each, roles } from '../table.ts'

// The protocol's reference servers that work on this machine.

const onFiles = { provenance: 'files', ownFolders: true } as const

export const FILESYSTEM: Labels = {
  ...each<Label>(
    { effect: 'read', ...onFiles, args: roles({ path: 'path paths' }) },
    `read_file read_text_file read_media_file read_multiple_files get_file_info search_files
    list_directory list_directory_with_sizes directory_tree`,
  ),
  list_allowed_directories: { effect: 'read', provenance: 'trusted' },
  ...each<Label>(
    { effect: 'edit', ...onFiles, creates: true, args: roles({ path: 'path', text: 'content' }) },
    'write_file create_directory',
  ),
  // It answers with a diff, so it reads the file too.
  edit_file: {
    effect: 'edit',
    ...onFiles,
    runs: 'cat -- {path}; sed -i p -- {path}',
    args: roles({ path: 'path', text: 'edits', value: 'dryRun' }),
  },
  move_file: {
    effect: 'edit',
    ...onFiles,
    runs: 'mv -T -- {source} {destination}',
    args: roles({ path: 'source destination' }),
  },
}

/** Even `git status` runs what a repository's config names, which the shell analysis knows how to judge. */
const git = (effect: 'read' | 'edit', command: string, others: Parameters<typeof roles>[0] = {}): Label => ({
  effect,
  provenance: 'files',
  runs: `git -C {repo_path} ${command}`,
  args: roles({ path: 'repo_path', ...others }),
})

export const GIT: Labels = {
  git_status: git('read', 'status'),
  ...each(git('read', 'diff'), 'git_diff_unstaged git_diff_staged git_diff'),
  git_log: git('read', 'log'),
  git_show: git('read', 'show {revision}'),
  git_branch: git('read', 'branch --list'),
  git_add: git('edit', 'add -- {files}', { value: 'files' }),
  // It rewrites the index, as `add` does, and leaves the files alone.
  git_reset: git('edit', 'add .'),
  git_create_branch: git('edit', 'branch {branch_name}', { value: 'branch_name base_branch' }),
  git_commit: git('edit', 'commit', { text: 'message' }),
  git_checkout: git('edit', 'checkout {branch_name}', { value: 'branch_name' }),
}

/** Memory does not taint when it is read, so a tainted session may not write it unasked. */
export const MEMORY: Labels = {
  ...each<Label>({ effect: 'read', provenance: 'trusted' }, 'read_graph search_nodes open_nodes'),
  ...each<Label>(
    { effect: 'steer', provenance: 'trusted', args: roles({ text: 'entities relations observations' }) },
    'create_entities create_relations add_observations',
  ),
  ...each<Label>(
    { effect: 'delete', provenance: 'trusted', args: roles({ item: 'entityNames deletions relations' }) },
    'delete_entities delete_observations delete_relations',
  ),
}

export const TIME: Labels = each({ effect: 'read', provenance: 'trusted' }, 'get_current_time convert_time')

export const SEQUENTIAL_THINKING: Labels = { sequentialthinking: { effect: 'local', provenance: 'trusted' } }
