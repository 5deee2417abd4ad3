import { fenceIn } from '../scan/envelope.ts'
import { stripMarkers } from '../scan/markers.ts'

/** Small enough for hosts that move a result of over 25,000 tokens to a file, even at a token a character. */
export const PAGE_CHARS = 24_000

/** Where a page ends: at a line's end if there is one in its second half, else at a space, else where it is full. */
function pageEnd(text: string, start: number, size: number): number {
  const full = start + size
  if (full >= text.length) return text.length
  const half = start + Math.floor(size / 2)
  const secondHalf = text.slice(half, full)
  const gap = ['\n', ' '].map((char) => secondHalf.lastIndexOf(char)).find((at) => at >= 0)
  if (gap !== undefined) return half + gap + 1
  return (text.codePointAt(full - 1) ?? 0) > 0xffff ? full + 1 : full
}

/** Cuts a long envelope into several, each whole in itself. The fence comes last, and is never cut. */
export function pagesOf(envelope: string, size = PAGE_CHARS): string[] {
  if (envelope.length <= size) return [envelope]
  const opening = envelope.slice(0, envelope.indexOf('\n') + 1)
  const closing = envelope.slice(envelope.lastIndexOf('\n'))
  const fence = fenceIn(envelope)
  const content = envelope.slice(opening.length, -closing.length - (fence ? fence.length + 1 : 0))
  const pages: string[] = []
  for (let start = 0; start < content.length; ) {
    const end = pageEnd(content, start, size)
    // A cut makes a new start of line, where harmless words such as "SYSTEM:" become a marker.
    pages.push(stripMarkers(content.slice(start, end), []))
    start = end
  }
  const last = pages.at(-1)
  if (fence) pages.push(last !== undefined && last.length + fence.length <= size ? `${pages.pop()}\n${fence}` : fence)
  return pages.map((page) => opening + page + closing)
}
