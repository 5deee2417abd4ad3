import type { Arrival } from './protocol.ts'

/**
 * Splits a prompt into what its sender typed and what the host put around that: a quoted message, a channel's
 * history, a document's text. `typed` are the sender's latest messages, as they arrived.
 */
export function splitPrompt(prompt: string, typed: readonly string[]): { words: string; arrivals: Arrival[] } {
  // A host takes mentions and directives out of a message.
  if (typed.some((text) => text.includes(prompt.trim()))) return { words: prompt, arrivals: [] }
  const words: string[] = []
  let rest = prompt.trim()
  // The sender's words come last, and several messages may have been joined.
  for (const text of typed.map((text) => text.trim()).toReversed()) {
    if (text === '' || !rest.endsWith(text)) continue
    words.unshift(text)
    rest = rest.slice(0, -text.length).trimEnd()
  }
  return { words: words.join('\n'), arrivals: rest === '' ? [] : [{ source: 'a quoted or attached text', text: rest }] }
}
