import type { Label } from './schema.ts'
import { roles } from './table.ts'

// What OpenClaw's and Hermes' tools have in common. Some arguments are their adapters', which take a patch or a
// list of pictures apart: `files` and `urls` are what the call names, and `deletes` says that a patch removes a file.

export const local: Label = { effect: 'local', provenance: 'trusted' }
export const reads: Label = { effect: 'read' }
/** Also a click or a key, which can submit a form in a browser that may be signed in. */
export const acts: Label = { effect: 'send' }
export const steers: Label = { effect: 'steer', provenance: 'trusted' }
export const readsFile: Label = { effect: 'read', provenance: 'files', args: roles({ path: 'path file_path' }) }
export const editsFile: Label = { effect: 'edit', provenance: 'trusted', args: roles({ path: 'path file_path files' }) }

export const patchesFiles: Label = {
  ...editsFile,
  when: [{ ...editsFile, if: { deletes: true }, effect: 'delete' }],
}

/** `label`, unless the call's `action` is one of these. */
export const unlessAction = (label: Label, actions: string, other: Label): Label => ({
  ...label,
  when: [...(label.when ?? []), { ...other, if: { action: actions.split(' ') } }],
})

/** What is typed into a running program is judged as a command, whose output was accounted for when it began. */
export const drivesProcess = unlessAction(
  { effect: 'shell', args: roles({ command: 'data text literal' }) },
  'list poll log wait kill close clear remove',
  local,
)

/** It passes pictures or documents to the user's own model provider, and downloads those that are given as URLs. */
export const withMedia = (effect: 'read' | 'search', texts: string, values: string): Label => {
  const args = { ...roles({ text: texts, value: values }), urls: 'destination', files: 'path' } as const
  return { effect, provenance: 'external', args, when: [{ if: { urls: true }, effect: 'fetch', args }] }
}
