export interface Span {
  start: number
  end: number
}

/** A stretch of the source, and what takes its place. */
export interface Edit extends Span {
  text: string
}

export const blank = (text: string): string => '\0'.repeat(text.length)

/** Of edits that overlap, the first one is made. */
export function applyEdits(source: string, edits: Edit[]): string {
  let [result, from] = ['', 0]
  for (const { start, end, text } of edits.toSorted((a, b) => a.start - b.start)) {
    if (start < from) continue
    result += source.slice(from, start) + text
    from = end
  }
  return result + source.slice(from)
}
