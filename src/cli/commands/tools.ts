import type { Command } from 'commander'
import { loadConfig } from '../../config/load.ts'
import type { Config } from '../../config/schema.ts'
import { HOST_LABELS } from '../../effects/labels/built-in.ts'
import { draftLabel, type ToolDefinition } from '../../effects/labels/draft.ts'
import { type FoundLabel, findLabel } from '../../effects/labels/lookup.ts'
import type { Label } from '../../effects/labels/schema.ts'
import { resolveHome } from '../../home.ts'
import { listTools } from '../../hosts/mcp/list-tools.ts'
import { isRecord, own } from '../../json.ts'
import { excerpt } from '../../printable.ts'
import { refuseUnderSystemGuard } from '../../server/system.ts'
import { usage } from '../options.ts'
import { print, printJson, table } from '../print.ts'
import { type UpstreamOptions, upstreamOf, withUpstreamOptions } from '../upstream.ts'

interface Options extends UpstreamOptions {
  host?: string
  draft?: boolean
  json?: boolean
}

interface Offered {
  server?: string
  definition: unknown
}

interface Row {
  server: string | undefined
  tool: ToolDefinition
  found: FoundLabel | undefined
}

async function pinned(home: string, config: Config): Promise<Offered[]> {
  refuseUnderSystemGuard()
  const [{ openStore }, { pinnedTools }] = await Promise.all([
    import('../../store/open.ts'),
    import('../../guard/definitions.ts'),
  ])
  const store = await openStore({ home, url: config.store })
  try {
    return await pinnedTools(store)
  } finally {
    await store.close()
  }
}

async function offered(words: string[], options: Options, home: string, config: Config): Promise<Offered[]> {
  const given = await upstreamOf(words, options)
  if (options.host === undefined) {
    if (!given) return pinned(home, config)
    return (await listTools(given.upstream)).map((definition) => ({ server: given.server, definition }))
  }
  if (given) throw usage('Both --host and a server were given.', 'Give one of them.')
  const labels = own(HOST_LABELS, options.host)
  if (!labels) {
    throw usage(
      `There is no host "${excerpt(options.host)}".`,
      `The hosts are: ${Object.keys(HOST_LABELS).join(', ')}.`,
    )
  }
  return Object.keys(labels).map((name) => ({ definition: { name } }))
}

function rowsOf({ server, definition }: Offered, config: Config, host: string | undefined): Row[] {
  if (!isRecord(definition) || typeof definition.name !== 'string') return []
  const { name, inputSchema } = definition
  const annotations = isRecord(definition.annotations) ? definition.annotations : undefined
  const found = findLabel({ tool: name, server, annotations }, config, host)
  return [{ server, tool: { name, inputSchema, annotations }, found }]
}

/** A server's own claim is no label: a person has yet to say what the tool does. */
const needsLabel = ({ found }: Row): boolean => !found || found.from === 'claim'

function details({ args = {}, provenance, sensitive, runs }: Label): string {
  const destinations = Object.keys(args).filter((name) => args[name] === 'destination')
  return [
    destinations.length > 0 && `to: ${destinations.join(', ')}`,
    runs && `as: ${runs}`,
    provenance === 'trusted' && 'trusted',
    sensitive && 'sensitive',
  ]
    .filter(Boolean)
    .join('; ')
}

function cells({ server, tool, found }: Row): string[] {
  const start = [excerpt(server ?? '-'), excerpt(tool.name)]
  if (!found) return [...start, '-', 'none']
  const { label, from } = found
  const effects = new Set([label, ...(label.when ?? [])].map(({ effect }) => effect))
  return [...start, [...effects].join(' or '), from === 'claim' ? "server's claim" : from, details(label)]
}

function printTable(rows: Row[]): void {
  print(...table([['SERVER', 'TOOL', 'EFFECT', 'FROM', 'DETAILS'], ...rows.map(cells)]))
  const open = rows.filter(needsLabel).length
  if (open > 0) print('', `Without a label: ${open} of ${rows.length}. Add --draft for a config to start from.`)
}

function printDraft(rows: Row[]): void {
  const servers = new Map<string, Map<string, Label>>()
  const unguessed: string[] = []
  for (const { server = '', tool } of rows.filter(needsLabel)) {
    const label = draftLabel(tool)
    if (label) servers.set(server, (servers.get(server) ?? new Map()).set(tool.name, label))
    else unguessed.push(excerpt(tool.name))
  }
  const entries = [...servers].map(([server, tools]) => [server, { tools: Object.fromEntries(tools) }])
  print(JSON.stringify({ servers: Object.fromEntries(entries) }, null, 2))
  if (servers.size > 0) {
    console.error(
      'These are guesses from names that the server chose. Check each, above all a `read`, before you copy it.',
    )
  }
  if (unguessed.length > 0) console.error(`No guess for: ${unguessed.join(', ')}.`)
}

export function define(command: Command): void {
  withUpstreamOptions(command)
    .usage('[options] [-- command…]')
    .argument('[command...]', 'an MCP server to start and list (default: the tools that gateways have seen)')
    .option('--host <name>', "list a host's own tools")
    .option('--draft', 'print config for the tools that have no label, for you to review')
    .option('--json', 'print an array of objects')
    .action(async (words: string[], options: Options) => {
      const home = resolveHome()
      const config = await loadConfig(home)
      const rows = (await offered(words, options, home, config)).flatMap((it) => rowsOf(it, config, options.host))
      if (options.draft) return printDraft(rows)
      if (options.json) {
        return printJson(
          rows.map(({ server = null, tool, found }) => ({
            server,
            tool: tool.name,
            ...(found ?? { label: null, from: 'none' }),
          })),
        )
      }
      if (rows.length > 0) return printTable(rows)
      print('No tools. A gateway records those of its server; or give a server after --, --url, or --host.')
    })
}
