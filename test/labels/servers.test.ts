import { describe, expect, test } from 'vitest'
import { sortArguments } from '../../src/effects/arguments.ts'
import { findLabel } from '../../src/effects/labels/lookup.ts'
import { labelSchema } from '../../src/effects/labels/schema.ts'
import { serverLabels } from '../../src/effects/labels/servers.ts'
import { serverName } from '../../src/hosts/mcp/server-name.ts'
import { cases } from '../support/fixtures.ts'

const SERVERS: { source: string; server: string; tools: Record<string, string> }[] = cases('labels/servers.jsonl').map(
  (row) => ({ ...row, server: serverName(row.command.split(' ')) }),
)

const UNLABELLED: Record<string, string> = {
  browser_run_code_unsafe: "its code runs in the server's own process",
}

/** Arguments that belong to another variant of the label. */
const variantArguments = (label: any): string[] => (label.when ?? []).flatMap((it: any) => Object.keys(it.args ?? {}))

/** A call that gives every argument: `a.b` becomes `{ a: { b } }`. */
function callWith(names: string): object {
  const args: any = {}
  for (const name of names.split(' ').filter(Boolean)) {
    const path = name.split('.')
    path.slice(0, -1).reduce((at, key) => (at[key] ??= {}), args)[path.at(-1)!] = 'x'
  }
  return args
}

describe.each(SERVERS)('$source', ({ server, tools }) => {
  const labels = serverLabels(server) ?? {}

  test('has a valid label for each tool, or a reason for none', () => {
    const names = Object.keys(tools)
    expect(names.filter((name) => !labels[name])).toEqual(names.filter((name) => UNLABELLED[name]))
    for (const label of Object.values(labels)) labelSchema.parse(label)
  })

  test('has a role for every argument of a tool that is gated by its arguments', () => {
    const unknown = Object.entries(tools).flatMap(([tool, names]) => {
      const label = labels[tool]
      return [label, ...(label?.when ?? [])].flatMap((variant) => {
        // A tool that saves what it looked at is judged by the file alone.
        const onlyLooks = label?.effect === 'read' && variant?.effect === 'edit'
        if (!variant || onlyLooks || ['read', 'search', 'local'].includes(variant.effect)) return []
        const elsewhere = variant === label ? variantArguments(label) : []
        const missing = sortArguments(callWith(names), variant.args).unknown
        return missing.filter((name) => !elsewhere.includes(name)).map((name) => `${tool} ${name}`)
      })
    })
    expect(unknown).toEqual([])
  })

  test('has no label for a tool that does not exist', () => {
    const family = SERVERS.filter((other) => serverLabels(other.server) === labels)
    expect(Object.keys(labels).filter((name) => !family.some((other) => name in other.tools))).toEqual([])
  })
})

test.each([
  ['filesystem', 'read_file'],
  ['File-System', 'read_file'],
  ['mcp_server_git', 'git_log'],
  ['GitHub MCP Server', 'get_me'],
  ['plugin_github_github', 'get_me'],
  ['api.githubcopilot.com', 'get_me'],
  ['playwright-mcp', 'browser_snapshot'],
  ['gmail', 'read_email'],
  ['google_calendar', 'list-events'],
  [serverName(['docker', 'run', '-i', 'mcp/sequentialthinking']), 'sequentialthinking'],
  [serverName(['python', '-m', 'mcp_server_time']), 'convert_time'],
  [serverName(['npx', 'mcp-remote', 'https://mcp.tavily.com/mcp/']), 'tavily_search'],
])('%s is known to have %s', (server, tool) => {
  expect(findLabel({ tool, server }, {})?.from).toBe('built-in')
})

test.each([
  ['remote-filesystem', 'read_file'],
  ['filesystem2', 'read_file'],
  ['gitlab', 'git_log'],
  ['github-helper', 'get_me'],
  ['plugin_other_github', 'get_me'],
  ['api.githubcopilot.com.outside.test', 'get_me'],
  ['github.outside.test', 'get_me'],
  ['time-tracker', 'get_current_time'],
  ['time', 'read_file'],
  ['glovebox-server', 'web_fetch'],
  ['constructor', 'name'],
  ['git', 'constructor'],
])('%s gains no label for %s', (server, tool) => {
  expect(findLabel({ tool, server }, {})).toBeUndefined()
})
