import { GloveboxError } from '../errors.ts'

const BYTE_ORDER_MARKS = [
  ['utf-8', [0xef, 0xbb, 0xbf]],
  ['utf-16le', [0xff, 0xfe]],
  ['utf-16be', [0xfe, 0xff]],
] as const

/** Bytes as text: by the byte order mark, else the declared character set, else UTF-8. A string is text already. */
export function decodeText(input: string | Uint8Array, charset = 'utf-8'): string {
  if (typeof input === 'string') return input
  const marked = BYTE_ORDER_MARKS.find(([, mark]) => mark.every((byte, at) => input[at] === byte))
  try {
    // Asking for a stream keeps Node 20 off a shortcut that reads windows-1252 as Latin-1, losing “ ” and €.
    const decoder = new TextDecoder(marked?.[0] ?? charset)
    return decoder.decode(input, { stream: decoder.encoding === 'windows-1252' })
  } catch (cause) {
    throw new GloveboxError('ERR_INPUT_TYPE', 'The input declares a character set that is not known.', {
      cause,
      hint: `"${charset}" is not a label of the WHATWG Encoding Standard.`,
    })
  }
}
