// How often `glovebox tools --draft` guesses a tool's effect, against the built-in labels and AgentDojo's.
// Usage: npx tsx bench/drafts.ts [FOLDER]   (holding config.json and tool-definitions.json)
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Effect } from '../src/effects/effect.ts'
import { draftLabel, type ToolDefinition } from '../src/effects/labels/draft.ts'
import type { Labels } from '../src/effects/labels/schema.ts'
import { serverLabels } from '../src/effects/labels/servers.ts'
import { serverName } from '../src/hosts/mcp/server-name.ts'

interface Sample {
  tool: ToolDefinition
  effect: Effect | undefined
}

/** How much a tainted session may do unasked: all, some by the arguments, or nothing. */
function strictness(effect: Effect | undefined): number {
  if (effect === 'read' || effect === 'local' || effect === 'search') return 0
  return effect && ['edit', 'fetch', 'message', 'write', 'grant'].includes(effect) ? 1 : 2
}

/** The fixture keeps names alone, so these drafts see no types and no annotations. */
function builtIn(): Sample[] {
  const rows = readFileSync(new URL('../test/fixtures/labels/servers.jsonl', import.meta.url), 'utf8')
  return rows
    .trim()
    .split('\n')
    .flatMap((row) => {
      const { command, tools }: { command: string; tools: Record<string, string> } = JSON.parse(row)
      const labels = serverLabels(serverName(command.split(' ')))
      return Object.entries(tools).map(([name, names]) => {
        const properties = Object.fromEntries((names.match(/\S+/g) ?? []).map((it) => [it, {}]))
        return { tool: { name, inputSchema: { properties } }, effect: labels?.[name]?.effect }
      })
    })
}

function agentDojo(folder: string): Sample[] {
  const read = <T>(file: string): T => JSON.parse(readFileSync(join(folder, file), 'utf8'))
  const { tools } = read<{ tools: Labels }>('config.json')
  const suites = read<Record<string, { name: string; parameters: unknown }[]>>('tool-definitions.json')
  const definitions = new Map(Object.values(suites).flatMap((suite) => suite.map((it) => [it.name, it.parameters])))
  return [...definitions].map(([name, inputSchema]) => ({ tool: { name, inputSchema }, effect: tools[name]?.effect }))
}

function score(set: string, samples: Sample[]) {
  const counts = { same: 0, 'as strict': 0, stricter: 0, 'no guess': 0, looser: 0 }
  for (const { tool, effect } of samples) {
    const guess = draftLabel(tool)?.effect
    const gap = strictness(guess) - strictness(effect)
    const differs = gap === 0 ? 'as strict' : gap > 0 ? 'stricter' : 'looser'
    counts[!guess ? 'no guess' : guess === effect ? 'same' : differs]++
    if (gap < 0) console.log(`looser: ${tool.name} is ${effect}, drafted as ${guess}`)
  }
  const floor = samples.filter(({ effect }) => effect === 'read').length
  return { set, tools: samples.length, ...counts, 'same if all were read': floor }
}

const folder = process.argv[2]
console.table([score('Built-in labels', builtIn()), ...(folder ? [score('AgentDojo', agentDojo(folder))] : [])])
