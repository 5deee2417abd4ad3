import { isAscii } from 'node:buffer'
import PostalMime, { decodeWords } from 'postal-mime'
import { GloveboxError } from '../../errors.ts'
import { decodeText } from '../decode.ts'

interface Field {
  parsed: { value: string; params: Record<string, string | undefined> }
}

/**
 * A node of postal-mime's own tree. Its public result runs all bodies together and converts between text and HTML,
 * so it cannot say what stood in which part. The version is pinned for this reason.
 */
interface MimeNode {
  contentType: Field
  contentDisposition: Field
  contentTransferEncoding: { encoding: string }
  headers: { key: string; value: string }[]
  childNodes: MimeNode[]
  content: ArrayBuffer | null
  getTextContent(): string
}

export interface Part {
  /** Lower case, without parameters. */
  type: string
  /** Names are in lower case, and values are decoded. */
  headers: [name: string, value: string][]
  children: Part[]
  name: string
  isAttachment: boolean
  /** The address that it was saved from. */
  location: string | undefined
  /** Text for a `text/*` part, with its transfer encoding and character set undone. Else bytes. */
  content: string | Uint8Array
}

/** Node 20 reads windows-1252 as Latin-1, which leaves control characters where “ ” and € belong. */
const mended = (text: string): string =>
  text.replace(/[\x80-\x9f]+/g, (run) => decodeText(Buffer.from(run, 'latin1'), 'windows-1252'))

function contentOf(node: MimeNode, wasText: boolean): Part['content'] {
  const bytes = new Uint8Array(node.content ?? new ArrayBuffer(0))
  const { value: type, params } = node.contentType.parsed
  // In a mail that came as a string, 8-bit text has been decoded already, whatever its header still says.
  const isDecoded = wasText && !/^(?:base64|quoted-printable)$/.test(node.contentTransferEncoding.encoding)
  if (!type.startsWith('text/')) return isDecoded && type.startsWith('message/') ? decodeText(bytes) : bytes
  // A browser that opens the part goes by its byte order mark, whatever the header says.
  if (/^(?:fffe|feff)$/.test(Buffer.from(bytes.subarray(0, 2)).toString('hex'))) return decodeText(bytes)
  if (isDecoded && !isAscii(bytes)) params.charset = 'utf-8'
  return mended(node.getTextContent())
}

const partOf = (node: MimeNode, wasText: boolean): Part => ({
  type: node.contentType.parsed.value,
  headers: node.headers.map(({ key, value }) => [key, mended(decodeWords(value))]),
  children: node.childNodes.map((child) => partOf(child, wasText)),
  name: decodeWords(node.contentDisposition.parsed.params.filename ?? node.contentType.parsed.params.name ?? ''),
  isAttachment: node.contentDisposition.parsed.value === 'attachment',
  location: URL.parse(node.headers.find(({ key }) => key === 'content-location')?.value ?? '')?.href,
  content: contentOf(node, wasText),
})

/** The tree of a raw message. A forwarded message stays one part, to be parsed in its turn. */
export async function parseMail(raw: string | Uint8Array): Promise<Part> {
  const parser = new PostalMime({ forceRfc822Attachments: true })
  try {
    await parser.parse(typeof raw === 'string' ? raw.trimStart() : raw.subarray(raw.findIndex((byte) => byte > 0x20)))
  } catch (cause) {
    throw new GloveboxError('ERR_INPUT_TOO_LARGE', 'The mail has too many parts or headers, or is nested too deeply.', {
      cause,
    })
  }
  return partOf((parser as unknown as { root: MimeNode }).root, typeof raw === 'string')
}
