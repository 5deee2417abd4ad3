import { GloveboxError } from '../../errors.ts'
import type { Limits } from '../../limits.ts'
import { decodeText } from '../decode.ts'

type Raw = string | Uint8Array

/** The line before each message of an mbox (RFC 4155). Where a body has one like it, writers put `>` in front. */
const SEPARATOR = /(?<=^|\n)From \S{1,320} .{0,60}\d\d:\d\d.{0,40}\r?\n(?=[!-9;-~]{1,100}:)/g
/** Apple Mail writes the message's length in bytes before it, and its own notes after it. */
const EMLX = /^(\d{1,10}) *\n/
const MAX_MESSAGES = 10_000

const tooMany = (limit: number, what: string, hint: string) =>
  new GloveboxError('ERR_INPUT_TOO_LARGE', `The mail has more than the limit of ${limit} ${what}.`, { hint })

const latin1 = (raw: Raw): string =>
  typeof raw === 'string' ? raw : Buffer.from(raw.buffer, raw.byteOffset, raw.length).toString('latin1')

/** The parser ends lines at line feeds only, so a file with none would be one long header. */
function withLineFeeds(raw: Raw): Raw {
  if (typeof raw === 'string') return raw.includes('\n') ? raw : raw.replaceAll('\r', '\n')
  return raw.includes(0x0a) ? raw : raw.map((byte) => (byte === 0x0d ? 0x0a : byte))
}

/** The parser awaits each line. No text within its limit has more lines than that limit has bytes. */
function checkLines(raw: Raw, { textBytes }: Limits): void {
  let lines = 0
  for (let at = 0; raw.length > textBytes && at < raw.length; at++) {
    if ((raw[at] === 0x0a || raw[at] === '\n') && ++lines > textBytes)
      throw tooMany(textBytes, 'lines', 'Split it, or raise limits.textBytes in config.json.')
  }
}

/** The raw messages in a file as mail programs save it: one message, an mbox, or an `.emlx`. */
export function messagesIn(input: Raw, limits: Limits): Raw[] {
  // No header starts with a byte order mark, so an editor has saved this file as text.
  const raw = withLineFeeds(typeof input !== 'string' && (input[0] ?? 0) >= 0xef ? decodeText(input) : input)
  checkLines(raw, limits)
  const head = latin1(raw.slice(0, 20))
  if (head.includes('\0')) {
    throw new GloveboxError('ERR_INPUT_TYPE', 'The input is not a mail: it starts with NUL bytes.', {
      hint: "Save Outlook's .msg as .eml, and unpack an archive.",
    })
  }
  const [line, length] = EMLX.exec(head) ?? []
  if (line) return [raw.slice(line.length, line.length + Number(length))]
  if (!head.startsWith('From ')) return [raw]
  const starts = [0]
  for (const { index } of latin1(raw).matchAll(SEPARATOR)) {
    if (index > 0 && starts.push(index) > MAX_MESSAGES) throw tooMany(MAX_MESSAGES, 'messages', 'Split the mailbox.')
  }
  return starts.map((start, at) => raw.slice(start, starts[at + 1]))
}
