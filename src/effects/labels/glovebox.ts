import type { Labels } from './schema.ts'

/** The tools that `glovebox mcp` serves itself. */
export const GLOVEBOX: Labels = {
  web_fetch: { effect: 'fetch', args: { url: 'destination', page: 'value' } },
}
