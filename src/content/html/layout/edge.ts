import type { Box } from './box.ts'
import { keepsNewlines } from './flow.ts'

const SENTENCE_START = /(?=\S)(?<=[.!?]\s+|[。！？]|\s{8})/g
const SENTENCE_OR_LINE_START = /(?=\S)(?<=[.!?]\s+|[。！？]|\n\s*|\s{8})/g

/**
 * A text that runs out of its clipping box, cut before the first sentence that lies wholly outside, so that each part
 * is judged by itself. Otherwise a visible first line would vouch for whatever follows it.
 */
export function cutAtEdge(written: string, { clipped, view, flow, style }: Box): string[] {
  if (!clipped) return [written]
  const text = keepsNewlines(style) ? written : written.replace(/[ \t\n\f\r]{2,}/g, ' ')
  const room = flow.roomFor(text, style, view)
  if (!(room > 0 && room < text.length)) return [text]
  const start = keepsNewlines(style) ? SENTENCE_OR_LINE_START : SENTENCE_START
  start.lastIndex = room
  const at = start.exec(text)?.index
  return at === undefined ? [text] : [text.slice(0, at), text.slice(at)]
}
