import type { Readable, Writable } from 'node:stream'
import { pieces } from '../../../server/lines.ts'
import { parseJson, stringifyJson } from '../wire/json.ts'
import { type Message, withVersion } from '../wire/message.ts'
import { MAX_MESSAGE_BYTES } from '../wire/protocol.ts'

export const TOO_LARGE = `over the limit of ${MAX_MESSAGE_BYTES / 2 ** 20} MiB`

interface LineEvents {
  value(value: unknown): void
  notJson(line: string): void
  tooLarge(): void
}

/** Reads one JSON value a line. A line over the limit is discarded as it comes, never held. */
export function readLines(input: Readable, events: LineEvents): void {
  let chunks: Buffer[] = []
  let size = 0

  function append(chunk: Buffer): void {
    const fitted = size <= MAX_MESSAGE_BYTES
    size += chunk.length
    if (size <= MAX_MESSAGE_BYTES) chunks.push(chunk)
    else if (fitted) {
      chunks = []
      events.tooLarge()
    }
  }

  function endLine(): void {
    const line = Buffer.concat(chunks).toString().trim()
    chunks = []
    size = 0
    if (line === '') return
    let value: unknown
    try {
      value = parseJson(line)
    } catch {
      events.notJson(line)
      return
    }
    events.value(value)
  }

  input.on('end', endLine).on('data', (chunk: Buffer) => {
    for (const { piece, ends } of pieces(chunk)) {
      append(piece)
      if (ends) endLine()
    }
  })
}

export function writeLine(output: Writable, message: Message | Message[]): void {
  output.write(`${stringifyJson(withVersion(message))}\n`)
}
