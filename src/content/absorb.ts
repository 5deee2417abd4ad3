import type { Reading } from './reading.ts'

export const plainReading = (visible = ''): Reading => ({ visible, hidden: [], unread: [], links: [] })

/** Adds to `whole` all that a part holds but its visible text, which is given back for the caller to place. */
export function absorb(whole: Reading, part: Reading | undefined): string {
  if (!part) return ''
  for (const piece of part.hidden) whole.hidden.push(piece)
  for (const why of part.unread) whole.unread.push(why)
  for (const link of part.links) whole.links.push(link)
  return part.visible
}
