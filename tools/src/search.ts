import { FILE, readFile } from './files'
import { Regex } from './regex'
import { counted, note, print, quotes, textOf } from './system'
import { CR, LF, Text } from './text'
import { Tree } from './tree'

const MAX_MATCHES = 200
/** Of a longer line, the part around the match is shown. */
const LINE_BYTES = 400

function shortened(text: Text, start: i32, end: i32, matchEnd: i32): string {
  if (end - start <= LINE_BYTES) return textOf(text.bytes.subarray(start, end))
  const from = max(start, text.characterAt(max(0, min(matchEnd - LINE_BYTES / 2, end - LINE_BYTES))))
  const to = end - from <= LINE_BYTES + 3 ? end : text.characterAt(from + LINE_BYTES)
  return `${from > start ? '…' : ''}${textOf(text.bytes.subarray(from, to))}${to < end ? '…' : ''}`
}

/** Prints at most `room` of the matching lines. Gives their number, or one more than `room` if there are more. */
function searchText(text: Text, name: string, pattern: Regex, room: i32): i32 {
  const bytes = text.bytes
  let matches = 0
  for (let start = 0, line = 1; start < bytes.length && matches <= room; line++) {
    const next = text.lineEnd(start)
    let end = bytes[next - 1] === LF ? next - 1 : next
    if (end > start && bytes[end - 1] === CR) end--
    const matchEnd = pattern.find(bytes, start, end)
    if (matchEnd >= 0 && ++matches <= room) print(`${name}:${line}:${shortened(text, start, end, matchEnd)}\n`)
    start = next
  }
  return matches
}

/** Prints `path:line:text` for each line that matches. */
export function search(tree: Tree, pattern: Regex): void {
  let matches = 0
  let unread = 0
  for (let node = tree.next(); node && matches <= MAX_MATCHES; node = tree.next()) {
    if (node.type !== FILE) continue
    const file = readFile(node.path)
    const text = file ? Text.of(file) : null
    const found = text ? searchText(text, tree.nameOf(node), pattern, MAX_MATCHES - matches) : 0
    if (found > 0 && matches < MAX_MATCHES) quotes(node.path)
    matches += found
    unread += i32(!file)
  }
  if (matches === 0) note('There are no matches.')
  if (matches > MAX_MATCHES) note(`These are the first ${MAX_MATCHES} matches. Give a narrower pattern, path or glob.`)
  if (unread > 0) note(`Not searched: ${counted(unread, 'file')} with credentials, over 32 MiB or unreadable.`)
  tree.report()
}
