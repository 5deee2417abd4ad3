import { decodeText } from '../decode.ts'

const HEAD_BYTES = 16_384
const COMMENT_OR_META = /<!--.*?(?:-->|$)|<meta\s[^<>]*/gis
const CHARSET = /(?<![\w-])charset\s*=\s*["']?([\w:.-]+)/i
const XML_ENCODING = /^<\?xml[^<>]*\sencoding\s*=\s*["']([\w:.-]+)/

/** Decodes as a browser does: by the byte order mark, else the transport's label, else the page's own. */
export function decodeHtml(input: string | Uint8Array, charset: string | undefined): string {
  if (typeof input === 'string') return input.replace(/^\uFEFF/, '')
  return decodeText(input, encodingOf(charset) ?? declaredIn(input))
}

function declaredIn(bytes: Uint8Array): string | undefined {
  const head = Buffer.from(bytes.subarray(0, HEAD_BYTES)).toString('latin1')
  const tags = head.match(COMMENT_OR_META)?.filter((tag) => !tag.startsWith('<!')) ?? []
  for (const label of [...tags.map((tag) => CHARSET.exec(tag)?.[1]), XML_ENCODING.exec(head)?.[1]]) {
    const encoding = encodingOf(label)
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    if (encoding) return encoding.startsWith('utf-16') ? 'utf-8' : encoding
  }
  return undefined
}

/** Browsers pass over a label that they do not know. */
export function encodingOf(label: string | undefined): string | undefined {
  try {
    return label === undefined ? undefined : new TextDecoder(label).encoding
  } catch {
    return undefined
  }
}
