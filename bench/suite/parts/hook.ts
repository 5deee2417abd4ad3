import assert from 'node:assert/strict'
import { bareNode, configure, glovebox, large } from '../stage.ts'
import { compare, type Figure, ratioBar, sizeOf } from '../table.ts'
import { prose, sentence } from '../words.ts'

const BAR = 1.5

const before = (command: string) => () => ({
  hook_event_name: 'PreToolUse',
  tool_name: 'Bash',
  tool_input: { command },
})
const after = (size: number) => () => ({
  hook_event_name: 'PostToolUse',
  tool_name: 'mcp__mail__read',
  tool_input: {},
  tool_response: prose(size),
})

/** In this order, since the result taints the session for the calls. */
const EVENTS: [what: string, event: () => object, prints: RegExp][] = [
  ['Hear a prompt', () => ({ hook_event_name: 'UserPromptSubmit', prompt: sentence() }), /^(?!.*block)/s],
  ['Wrap a result of 4 KB', after(4000), /<external_content/],
  ['Allow a call', before('git status'), /^$/],
  ['Ask about a call', before('git push'), /"ask"/],
  ['Confine a call, or ask with no sandbox', before('npm test'), /updatedInput|"ask"/],
]

function timeEvent(what: string, event: () => object, prints: RegExp, least: number): Promise<Figure> {
  const hook = (input: string) => assert.match(glovebox(['hook', 'claude-code'], { input }), prints)
  const input = () => JSON.stringify({ session_id: 'bench', cwd: process.cwd(), ...event() })
  return compare(what, { hook }, bareNode, { input, least })
}

configure({})
const figures: Figure[] = []
for (const [what, event, prints] of EVENTS) figures.push(await timeEvent(what, event, prints, 24))
ratioBar('The hook, on the slowest of its five small events', figures, BAR)

const size = large(200_000)
await timeEvent(`Wrap a result of ${sizeOf(size)}`, after(size), /<external_content/, 2)
