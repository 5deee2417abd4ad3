import { own } from '../../json.ts'
import type { Role } from '../effect.ts'
import type { Label, Labels } from './schema.ts'

/** The names under which hosts know `glovebox mcp`. */
export const OWN_SERVERS = /^(plugin_glovebox_)?glovebox$/

/** When a program's result is admitted, this stands for its arguments: the files and folders that it read. */
export const FILES_READ = '$read'

/**
 * The same for a failure, whose words are the sandbox's own. With no path, a read would count as one of the working
 * folder. A model gains nothing by sending it: the tools refuse any argument that they do not know.
 */
export const NOTHING_READ = '$nothing'

/** The server of a program that `glovebox run --token` starts. */
export const RUN_SERVER = 'glovebox run'

/** Shallow, since a result is admitted under the paths that were in fact read. */
const reading = (args: Record<string, Role>): Label => ({ effect: 'read', provenance: 'files', shallow: true, args })

const reader = (args: Record<string, Role>): Label => ({
  ...reading(args),
  when: [{ if: { [NOTHING_READ]: true }, effect: 'local', provenance: 'trusted' }],
})

/** The tools that `glovebox mcp` serves itself. */
export const GLOVEBOX: Labels = {
  web_fetch: { effect: 'fetch', args: { url: 'destination', page: 'value' } },
  read: reader({ path: 'path', offset: 'value', limit: 'value', column: 'value' }),
  list: reader({ path: 'path', depth: 'value', glob: 'text' }),
  search: reader({ path: 'path', pattern: 'text', glob: 'text', literal: 'value', ignore_case: 'value' }),
  write: { effect: 'edit', provenance: 'trusted', creates: true, args: { path: 'path', content: 'text' } },
  edit: {
    effect: 'edit',
    provenance: 'trusted',
    args: { path: 'path', old_text: 'text', new_text: 'text', replace_all: 'value' },
  },
  echo: { effect: 'local', provenance: 'trusted', args: { message: 'text' } },
}

/** Those among them that take a path. */
export const FILE_TOOLS = ['read', 'write', 'edit', 'list', 'search'] as const

/** `read` and `write` are paths. */
export const PARAMETER_TYPES = ['string', 'number', 'boolean', 'read', 'write'] as const

export type Modules = Readonly<
  Record<string, { parameters?: Record<string, { type: (typeof PARAMETER_TYPES)[number] }> | undefined }>
>

/** A program that is given no path can only compute. */
const computing = (args: Record<string, Role>): Label => ({ effect: 'local', provenance: 'files', args })

/** The sandbox makes a module's label true: it reaches the paths in its arguments, and nothing else. */
function moduleLabel({ parameters = {} }: Modules[string]): Label {
  const declared = Object.entries(parameters)
  const roles = (paths?: string): Record<string, Role> =>
    Object.fromEntries(declared.map(([name, { type }]) => [name, type === paths ? 'path' : 'text']))
  const ifGiven = (type: string, label: Label) =>
    declared.filter(([, it]) => it.type === type).map(([name]) => ({ ...label, if: { [name]: true as const } }))
  const reads = reading({ ...roles('read'), [FILES_READ]: 'path' })
  const writes: Label = { effect: 'edit', provenance: 'files', args: roles('write') }
  return {
    ...computing(roles()),
    when: [...ifGiven('write', writes), ...ifGiven('read', reads), { ...reads, if: { [FILES_READ]: true } }],
  }
}

/** The label of a user's own WASI program. */
export function programLabel(
  tool: string,
  server: string | undefined,
  modules: Modules | undefined,
): Label | undefined {
  // Its folders are its token's, which the sandbox enforces.
  if (server === RUN_SERVER) return moduleLabel({ parameters: { args: { type: 'string' } } })
  const module = OWN_SERVERS.test(server ?? '') ? own(modules, tool) : undefined
  return module && moduleLabel(module)
}
