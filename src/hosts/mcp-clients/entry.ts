import type { JSONPath } from 'jsonc-parser'
import { isRecord, recordOf } from '../../json.ts'
import { valueAt } from '../setup/json-file.ts'

/** One server in a client's config. */
export interface Entry {
  name: string
  path: JSONPath
  fields: Record<string, unknown>
}

/** Where clients list servers. The last three are VS Code's settings, workspace and dev container files. */
const TABLES = ['mcpServers', 'servers', 'mcp.servers', 'settings.mcp.servers', 'customizations.vscode.mcp.servers']

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [])

/** Nothing if the text has no table of servers at all. */
export function entriesIn(text: string): Entry[] | undefined {
  const root = recordOf(valueAt(text, []))
  // Claude Code keeps a table for each project in the user's own file.
  const perProject = Object.keys(recordOf(root.projects)).map((project) => ['projects', project, 'mcpServers'])
  const tables = [...TABLES.map((table) => table.split('.')), ...perProject]
    .map((path) => ({ path, table: path.reduce<unknown>((value, key) => recordOf(value)[key], root) }))
    .filter(({ table }) => isRecord(table))
  if (tables.length === 0) return undefined
  return tables.flatMap(({ path, table }) =>
    Object.entries(recordOf(table)).map(([name, fields]) => ({
      name,
      path: [...path, name],
      // Programs that write these files put null for what they leave out.
      fields: Object.fromEntries(Object.entries(recordOf(fields)).filter(([, value]) => value !== null)),
    })),
  )
}

export const wordsOf = ({ fields: { command, args } }: Entry): string[] =>
  typeof command === 'string' ? [command, ...listOf(args).map(String)] : []

/** The client fills these in when it starts the server: `${input:key}`, `${env:KEY}`, `${workspaceFolder}`, `${KEY}`. */
export const hasVariable = (value: unknown): boolean => /\$\{/.test(JSON.stringify(value) ?? '')

const GLOVEBOX = /(?:^|[\\/])glovebox(?:\.cjs|\.cmd|@[\w.-]+)?$/
const STARTER = /^-|(?:^|[\\/])(?:node(?:js)?[\d.]*|npx|pnpx|bunx)(?:\.exe|\.cmd)?$/

/** What follows `glovebox mcp`, if that is what the entry starts, whether setup or a person wrote it. */
export function gatewayWords(entry: Entry): string[] | undefined {
  const words = wordsOf(entry)
  const at = words.findIndex((word) => !STARTER.test(word))
  return GLOVEBOX.test(words[at] ?? '') && words[at + 1] === 'mcp' ? words.slice(at + 2) : undefined
}

/** The command of the server itself, behind a gateway or not. */
export function serverWords(entry: Entry): string[] {
  const words = gatewayWords(entry)
  if (!words) return wordsOf(entry)
  return words.includes('--') ? words.slice(words.indexOf('--') + 1) : []
}

/** The session of a guarded entry. */
export function agentOf(entry: Entry): string | undefined {
  const words = gatewayWords(entry)
  const options = words?.slice(0, words.length - serverWords(entry).length)
  return options && (options.includes('--agent') ? options[options.indexOf('--agent') + 1] : 'default')
}
