import { createReadStream } from 'node:fs'
import { GloveboxError, messageOf } from '../errors.ts'

/** A longer line is handed over in pieces, so that a file with no newline cannot fill the memory. */
const MAX_LINE = 16 * 1024 * 1024

const UTF_16: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' }

/** The lines of a file or of stdin (`-`), a page at a time. PowerShell's `>` writes UTF-16 with CRLF. */
export async function* fileLines(file: string): AsyncGenerator<string[]> {
  let decoder: InstanceType<typeof TextDecoder> | undefined
  let partial = ''
  try {
    for await (const chunk of (file === '-' ? process.stdin : createReadStream(file)) as AsyncIterable<Buffer>) {
      decoder ??= new TextDecoder(UTF_16[chunk.toString('hex', 0, 2)])
      const lines = decoder.decode(chunk, { stream: true }).split('\n')
      lines[0] = partial + lines[0]
      partial = (lines.at(-1) ?? '').length < MAX_LINE ? (lines.pop() ?? '') : ''
      yield lines.map((line) => (line.endsWith('\r') ? line.slice(0, -1) : line))
    }
  } catch (cause) {
    throw new GloveboxError('ERR_USAGE', `${file} cannot be read.`, { cause, hint: messageOf(cause) })
  }
  partial += decoder?.decode() ?? ''
  if (partial) yield [partial]
}
