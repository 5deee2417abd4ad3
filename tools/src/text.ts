import { failTo, readFile } from './files'
import { bytesOf, fail, textOf } from './system'

export const LF: u8 = 10
export const CR: u8 = 13
/** As in git, a NUL this early makes a file binary. */
const SNIFFED_BYTES = 8000

export function joined(pieces: Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0))
  let at = 0
  for (let index = 0; index < pieces.length; index++) {
    whole.set(pieces[index], at)
    at += pieces[index].length
  }
  return whole
}

function swapPairs(bytes: Uint8Array): void {
  for (let at = bytes.dataStart; at < bytes.dataStart + bytes.length; at += 2) store<u16>(at, bswap(load<u16>(at)))
}

/** A text file as UTF-8. Bytes that are not valid UTF-8 stay as they are, so it can be saved with nothing lost. */
export class Text {
  readonly bytes: Uint8Array
  /** The byte order mark, which is no part of `bytes`. */
  readonly mark: Uint8Array

  constructor(bytes: Uint8Array, mark: Uint8Array) {
    this.bytes = bytes
    this.mark = mark
  }

  /** Nothing, if the file is not text. */
  static of(file: Uint8Array): Text | null {
    const first = file.length >= 2 ? load<u16>(file.dataStart) : 0
    const isWide = (first === 0xfeff || first === 0xfffe) && file.length % 2 === 0
    const markLength = isWide ? 2 : first === 0xbbef && file.length >= 3 && file[2] === 0xbf ? 3 : 0
    let bytes = file.subarray(markLength)
    if (isWide && first === 0xfffe) swapPairs(bytes)
    if (isWide) bytes = bytesOf(String.UTF16.decodeUnsafe(bytes.dataStart, bytes.length))
    return bytes.subarray(0, SNIFFED_BYTES).includes(0) ? null : new Text(bytes, file.slice(0, markLength))
  }

  static load(path: string): Text {
    const file = readFile(path)
    if (!file) failTo('read')
    const text = Text.of(file as Uint8Array)
    if (!text) fail('That file is not text.')
    return text as Text
  }

  /** Whether its first byte beyond ASCII starts no UTF-8 character, as in a file that was saved as Windows-1252. */
  isInCodePage(): bool {
    const at = this.bytes.findIndex((byte) => byte >= 0x80)
    if (at < 0 || this.mark.length > 0) return false
    const length = clz(~(i32(this.bytes[at]) << 24))
    const rest = this.bytes.subarray(at + 1, at + length)
    return length < 2 || length > 4 || rest.length < length - 1 || rest.some((byte) => (byte & 0xc0) !== 0x80)
  }

  /** Other text, in this file's encoding. */
  encode(bytes: Uint8Array): Uint8Array {
    if (this.mark.length !== 2) return joined([this.mark, bytes])
    const wide = Uint8Array.wrap(String.UTF16.encode(textOf(bytes)))
    if (this.mark[0] === 0xfe) swapPairs(wide)
    return joined([this.mark, wide])
  }

  /** Where the line that holds `at` ends, its line feed included. */
  lineEnd(at: i32): i32 {
    const start = this.bytes.dataStart
    const length = this.bytes.length
    for (let end = at; end < length; end++) if (load<u8>(start + end) === LF) return end + 1
    return length
  }

  lineNumber(at: i32): i32 {
    let line = 1
    for (let index = 0; index < at; index++) line += i32(this.bytes[index] === LF)
    return line
  }

  /** The start of the character that holds `at`. */
  characterAt(at: i32): i32 {
    let start = min(at, this.bytes.length)
    while (start > max(0, at - 3) && start < this.bytes.length && (this.bytes[start] & 0xc0) === 0x80) start--
    return start
  }
}
