import { CLAUDE_CODE } from './claude-code.ts'
import { GLOVEBOX, OWN_SERVERS } from './glovebox.ts'
import { HERMES } from './hermes.ts'
import { OPENCLAW } from './openclaw.ts'
import type { Labels } from './schema.ts'

/** Each host's own tools. */
export const HOST_LABELS: Readonly<Record<string, Labels>> = {
  'claude-code': CLAUDE_CODE,
  hermes: HERMES,
  openclaw: OPENCLAW,
}

/** Well-known MCP servers, by the name that the user gave the server. What a server calls itself never counts. */
export const SERVER_LABELS: readonly { name: string; matches: RegExp; tools: Labels }[] = [
  { name: 'glovebox', matches: OWN_SERVERS, tools: GLOVEBOX },
]
