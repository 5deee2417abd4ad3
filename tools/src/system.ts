// Arguments, input and the answer.
//
// A tool prints its text to standard output. Standard error holds records for the host, each ended by a NUL: `note …`
// is the tool's own remark, and `from PATH` names a file or folder that the text quotes. Exit status 1 means that
// standard output is an error message, which never quotes a file.
import { args_get, args_sizes_get, clock_time_get, fd_read, fd_write, proc_exit } from './wasi_snapshot_preview1'

/** Room for what a call returns, and for one iovec. */
export const RESULT = memory.data(64, 8)
const VECTOR = memory.data(8, 8)

export const bytesOf = (text: string): Uint8Array => Uint8Array.wrap(String.UTF8.encode(text))

export const textOf = (bytes: Uint8Array): string => String.UTF8.decodeUnsafe(bytes.dataStart, bytes.length)

export function commandLine(): string[] {
  args_sizes_get(RESULT, RESULT + 4)
  const pointers = new Uint32Array(load<u32>(RESULT))
  const text = new Uint8Array(load<u32>(RESULT + 4))
  args_get(pointers.dataStart, text.dataStart)
  return textOf(text.subarray(0, text.length - 1)).split('\0')
}

export function elapsedMs(): i32 {
  clock_time_get(1, 0, RESULT)
  return i32(load<u64>(RESULT) / 1_000_000)
}

function point(bytes: Uint8Array, from: i32): void {
  store<usize>(VECTOR, bytes.dataStart + from)
  store<u32>(VECTOR, bytes.length - from, 4)
}

/** Reads to the end. Gives nothing if that fails. */
export function readAll(fd: u32, expected: i32): Uint8Array | null {
  let buffer = new Uint8Array(expected + 1)
  let length = 0
  do {
    if (length === buffer.length) {
      const larger = new Uint8Array(2 * length)
      larger.set(buffer)
      buffer = larger
    }
    point(buffer, length)
    if (fd_read(fd, VECTOR, 1, RESULT) !== 0) return null
    length += load<i32>(RESULT)
  } while (load<i32>(RESULT) > 0)
  return buffer.subarray(0, length)
}

export function input(): Uint8Array {
  const bytes = readAll(0, 1024)
  if (!bytes) fail('The input cannot be read.')
  return bytes as Uint8Array
}

/** Gives an errno. */
export function writeAll(fd: u32, bytes: Uint8Array): i32 {
  for (let written = 0; written < bytes.length; written += load<i32>(RESULT)) {
    point(bytes, written)
    const errno = fd_write(fd, VECTOR, 1, RESULT)
    if (errno !== 0) return errno
  }
  return 0
}

export function print(text: string): void {
  writeAll(1, bytesOf(text))
}

export function note(text: string): void {
  writeAll(2, bytesOf(`note ${text}\0`))
}

export function quotes(path: string): void {
  writeAll(2, bytesOf(`from ${path}\0`))
}

export function fail(message: string): void {
  print(message)
  proc_exit(1)
}

export const counted = (count: i32, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`

/** What the runtime calls when it cannot go on, as when memory runs out. */
export function abort(_message: string | null, _file: string | null, _line: u32, _column: u32): void {
  unreachable()
}
