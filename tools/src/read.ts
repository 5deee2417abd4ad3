import { counted, fail, note, writeAll } from './system'
import { Text } from './text'

const PAGE_BYTES = 64_000

/** Prints up to `limit` lines from line `first`, exactly as they are. `column` is a byte in that line, from 1. */
export function read(path: string, first: i32, limit: i32, column: i32): void {
  const text = Text.load(path)
  const size = text.bytes.length
  const lines = size === 0 ? 0 : text.lineNumber(size - 1)
  if (first > max(lines, 1)) fail(`There is no line ${first}: the file has ${counted(lines, 'line')}.`)
  if (size === 0) note('The file is empty.')

  let lineStart = 0
  for (let line = 1; line < first; line++) lineStart = text.lineEnd(lineStart)
  let end = text.lineEnd(lineStart)
  if (column > max(end - lineStart, 1)) fail(`Line ${first} has only ${counted(end - lineStart, 'byte')}.`)
  const start = column > 1 ? text.characterAt(lineStart + column - 1) : lineStart

  if (end - start > PAGE_BYTES) {
    end = text.characterAt(start + PAGE_BYTES)
    note(`Part of line ${first} of ${lines}. It goes on at offset ${first}, column ${end - lineStart + 1}.`)
  } else {
    let last = first
    for (; last - first + 1 < limit && last < lines && text.lineEnd(end) - start <= PAGE_BYTES; last++) {
      end = text.lineEnd(end)
    }
    const next = last < lines ? ` The next is at offset ${last + 1}.` : ''
    if (start > 0 || end < size) note(`Lines ${first} to ${last} of ${lines}.${next}`)
  }
  writeAll(1, text.bytes.subarray(start, end))
}
