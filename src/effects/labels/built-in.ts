import { CLAUDE_CODE } from './claude-code.ts'
import { HERMES } from './hermes.ts'
import { OPENCLAW } from './openclaw.ts'
import type { Labels } from './schema.ts'

/** Each host's own tools. */
export const HOST_LABELS: Readonly<Record<string, Labels>> = {
  'claude-code': CLAUDE_CODE,
  hermes: HERMES,
  openclaw: OPENCLAW,
}
