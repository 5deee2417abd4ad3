import type { Readable, Writable } from 'node:stream'
import { failure, INVALID_REQUEST, PARSE_ERROR } from '../wire/message.ts'
import type { Connect } from '../wire/peer.ts'
import { readLines, TOO_LARGE, writeLine } from './lines.ts'

interface StdioOptions {
  input?: Readable
  output?: Writable
  /** When this settles, every open request is cancelled and the connection ends. */
  stop?: Promise<unknown>
}

/** The client that started this process. Answers can still be sent after its input has ended. */
export const stdioClient =
  ({ input = process.stdin, output = process.stdout, stop }: StdioOptions = {}): Connect =>
  (events) => {
    stop?.then(events.dropped)
    readLines(input, {
      value: events.received,
      notJson: () => writeLine(output, { id: null, ...failure(PARSE_ERROR, 'The line is not JSON.') }),
      tooLarge: () => writeLine(output, { id: null, ...failure(INVALID_REQUEST, `The message is ${TOO_LARGE}.`) }),
    })
    for (const event of ['end', 'close', 'error']) input.on(event, () => events.closed())
    return { send: (message) => writeLine(output, message), close: () => input.destroy() }
  }
