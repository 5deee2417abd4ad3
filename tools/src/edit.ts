import { replaceFile } from './files'
import { bytesOf, counted, fail, print } from './system'
import { CR, LF, Text } from './text'

const LINES_NAMED = 5

/** Every place where `needle` starts, overlapping ones too, in linear time (Knuth, Morris and Pratt). */
function placesOf(needle: Uint8Array, haystack: Uint8Array): i32[] {
  const fallback = new Int32Array(needle.length)
  let matched = 0
  for (let at = 1; at < needle.length; at++) {
    while (matched > 0 && needle[at] !== needle[matched]) matched = fallback[matched - 1]
    if (needle[at] === needle[matched]) matched++
    fallback[at] = matched
  }
  const places: i32[] = []
  matched = 0
  for (let at = 0; at < haystack.length; at++) {
    while (matched > 0 && haystack[at] !== needle[matched]) matched = fallback[matched - 1]
    if (haystack[at] === needle[matched]) matched++
    if (matched < needle.length) continue
    places.push(at + 1 - matched)
    matched = fallback[matched - 1]
  }
  return places
}

function apart(places: i32[], length: i32): i32[] {
  const kept: i32[] = []
  for (let index = 0; index < places.length; index++) {
    if (kept.length === 0 || places[index] >= kept[kept.length - 1] + length) kept.push(places[index])
  }
  return kept
}

function replaced(bytes: Uint8Array, places: i32[], length: i32, by: Uint8Array): Uint8Array {
  const size = i64(bytes.length) + i64(places.length) * (by.length - length)
  if (size > 64 << 20) fail('The file would become larger than 64 MiB.')
  const result = new Uint8Array(i32(size))
  let from = 0
  let to = 0
  for (let index = 0; index < places.length; index++) {
    result.set(bytes.subarray(from, places[index]), to)
    to += places[index] - from
    result.set(by, to)
    to += by.length
    from = places[index] + length
  }
  result.set(bytes.subarray(from), to)
  return result
}

function linesOf(text: Text, places: i32[]): string {
  const lines: i32[] = []
  for (let index = 0; index < min(places.length, LINES_NAMED); index++) lines.push(text.lineNumber(places[index]))
  return `line${places.length > 1 ? 's' : ''} ${lines.join(', ')}${places.length > LINES_NAMED ? ', …' : ''}`
}

const withEnds = (text: string, crlf: bool): Uint8Array =>
  bytesOf(crlf ? text.replaceAll('\r\n', '\n').replaceAll('\n', '\r\n') : text)

/** Replaces exact text, and leaves every other byte as it was. */
export function edit(path: string, draft: string, old: string, by: string, all: bool): void {
  const text = Text.load(path)
  // UTF-8 among such bytes would be garbled, whichever way the file is read.
  if (bytesOf(old + by).length > old.length + by.length && text.isInCodePage())
    fail('That file is not UTF-8, so old_text and new_text can hold only ASCII.')
  // Models write bare line feeds, whatever the file has. So its own line ends are tried first, and are kept.
  const firstEnd = text.bytes.indexOf(LF)
  let crlf = firstEnd > 0 && text.bytes[firstEnd - 1] === CR && !old.includes('\r')
  let places = placesOf(withEnds(old, crlf), text.bytes)
  if (places.length === 0) {
    crlf = !crlf
    places = placesOf(withEnds(old, crlf), text.bytes)
  }
  if (places.length === 0) fail('old_text is not in the file. It must match exactly, spaces and tabs included.')
  if (places.length > 1 && !all) {
    const where = `old_text is in the file ${places.length} times, at ${linesOf(text, places)}.`
    fail(`${where} Give more of the text around it, or set replace_all.`)
  }
  const length = withEnds(old, crlf).length
  places = apart(places, length)
  replaceFile(path, draft, text.encode(replaced(text.bytes, places, length, withEnds(by, crlf))))
  print(`Made ${counted(places.length, 'replacement')}, at ${linesOf(text, places)}.`)
}
