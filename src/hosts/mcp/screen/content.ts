import { parseType } from '../../../content/format.ts'
import { type Fields, isFields, mapFields } from '../wire/json.ts'
import { liftStructured } from './structured.ts'
import { type Lifted, Slot } from './template.ts'

const MEDIA_TYPE = /^[\w.+-]{1,40}\/[\w.+-]{1,100}$/
const OTHER_CHARSET = /charset=(?!"?utf-8)[^;]*/i
const NOT_BASE64 = /[^\w+/=\r\n-]/

const isBase64 = (value: unknown): value is string => typeof value === 'string' && !NOT_BASE64.test(value)

function essence(mimeType: unknown): string {
  const type = String(mimeType).split(';')[0]?.trim().toLowerCase() ?? ''
  return MEDIA_TYPE.test(type) ? type : 'application/octet-stream'
}

const each = (value: unknown, lift: (item: Fields) => unknown): unknown => {
  const one = (item: unknown) => (isFields(item) ? lift(item) : item)
  return Array.isArray(value) ? value.map(one) : one(value)
}

/**
 * Lifts out of a message what MCP means for a model to read. Whatever it does not know stays in place, and is scanned
 * with the rest of the message: links, annotations, `_meta`, and the blocks and fields of later versions.
 */
export function liftContent(body: Fields, outputSchema: unknown, lifted: Lifted): Fields {
  const text = (value: unknown, type?: unknown) =>
    typeof value === 'string' && value !== ''
      ? lifted.part({ value, type: typeof type === 'string' ? type : undefined })
      : value

  function resource(contents: Fields): unknown {
    const { blob, mimeType } = contents
    const rest = 'text' in contents ? { ...contents, text: text(contents.text, mimeType) } : contents
    if (!isBase64(blob) || blob === '') return rest
    const type = essence(mimeType)
    const { format } = parseType(type)
    if (!format || type.startsWith('image/')) return { ...rest, blob: lifted.media(blob, type) }
    const part = { value: blob, type: String(mimeType), base64: true }
    if (format !== 'pdf' && format !== 'mail') {
      const inUtf8 = lifted.part(part, (admitted) => Buffer.from(admitted.text).toString('base64'))
      return { ...rest, mimeType: part.type.replace(OTHER_CHARSET, 'charset=utf-8'), blob: inUtf8 }
    }
    // A host would hand the model the file itself, hidden text and all. It gets the text that was examined.
    const document = lifted.part(part)
    return new Slot({ uri: contents.uri }, (parts, cleaned) => ({
      ...(cleaned as Fields),
      mimeType: 'text/plain',
      text: document.fill(parts, ''),
    }))
  }

  function block(item: Fields): unknown {
    switch (item.type) {
      case 'text':
        return { ...item, text: text(item.text) }
      case 'image':
      case 'audio':
        return isBase64(item.data) ? { ...item, data: lifted.media(item.data, essence(item.mimeType)) } : item
      case 'resource':
        return { ...item, resource: each(item.resource, resource) }
      case 'tool_result':
        return message(item)
      default:
        return item
    }
  }

  /** In order: `structuredContent` must come after the blocks that it may repeat. */
  const FIELDS: Record<string, (value: unknown) => unknown> = {
    content: (value) => each(value, block),
    contents: (value) => each(value, resource),
    messages: (value) => each(value, message),
    systemPrompt: text,
    structuredContent: (value) => liftStructured(value, outputSchema, lifted),
    error: (value) => each(value, (error) => ({ ...error, message: text(error.message) })),
    result: (value) => each(value, message),
    params: (value) => each(value, message),
    inputRequests: (value) => each(value, (requests) => mapFields(requests, (request) => each(request, message))),
    // The answer goes to this server, so the model that writes it must not see what other servers returned.
    includeContext: (value) => (value === 'allServers' ? new Slot('', () => 'thisServer') : value),
  }

  function message(fields: Fields): Fields {
    const template = { ...fields }
    for (const [key, lift] of Object.entries(FIELDS)) if (key in fields) template[key] = lift(fields[key])
    // A client's cache would hand the model this resource again after the taint has been cleared.
    if ('contents' in fields && 'ttlMs' in fields) template.ttlMs = 0
    return template
  }

  return message(body)
}
