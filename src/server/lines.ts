import type { Writable } from 'node:stream'

const NEWLINE = 0x0a

/**
 * Cuts a chunk of a stream at its newlines. `ends` says that the piece completes a line.
 * `node:readline` will not do: it has no bound, and newer versions also break at U+2028, which JSON leaves bare.
 */
export function* pieces(chunk: Buffer): Generator<{ piece: Buffer; ends: boolean }> {
  for (let start = 0; start < chunk.length; ) {
    const end = chunk.indexOf(NEWLINE, start)
    yield { piece: chunk.subarray(start, end < 0 ? undefined : end), ends: end >= 0 }
    start = end < 0 ? chunk.length : end + 1
  }
}

/** Writes a line. Those of one tick leave in one system call. False if the socket's buffer is full. */
export function writeLine(socket: Writable, line: string): boolean {
  if (!socket.writableCorked) {
    socket.cork()
    process.nextTick(() => socket.uncork())
  }
  return socket.write(`${line}\n`)
}
