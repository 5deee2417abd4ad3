import type { AdmittedPart, Part } from '../../guard/api.ts'
import { isRecord, own } from '../../json.ts'

// Claude Code drops a replacement that is not in the tool's own shape, and then delivers the original. So a result is
// copied, and only its texts are changed.

/** What the model would read of a result, and how to put other text in its place. */
export interface Shape {
  parts: Part[]
  /** Media types of what is passed on unread. */
  unread?: string[]
  /** `replacements` has one entry a part. With `withheld`, what was not read is taken out too. */
  rebuild(replacements: AdmittedPart[], withheld: boolean): unknown
  /** The rebuilt result holds no envelope, since the tool's shape has no room for one. */
  bare?: boolean
}

type Fields = Record<string, unknown>

/** The given fields are the text. One that is empty stays so. */
function texts(record: Fields, ...names: string[]): Shape {
  const present = names.filter((name) => typeof record[name] === 'string' && record[name] !== '')
  return {
    parts: present.map((name) => ({ value: record[name] })),
    rebuild: (given) => ({ ...record, ...Object.fromEntries(present.map((name, at) => [name, given[at]?.text])) }),
  }
}

const inside = (record: Fields, name: string, inner: Shape): Shape => ({
  ...inner,
  rebuild: (given, withheld) => ({ ...record, [name]: inner.rebuild(given, withheld) }),
})

const asText = (value: unknown, wrap: (text: string) => unknown = (text) => text): Shape => ({
  parts: [{ value }],
  rebuild: ([given]) => wrap(given?.text ?? ''),
})

const opaque = (value: unknown, type: unknown, instead: (text: string) => unknown): Shape => ({
  parts: [{ value: '' }],
  unread: [String(type)],
  rebuild: ([given], withheld) => (withheld ? instead(given?.text ?? '') : value),
})

function each(shapes: Shape[]): Shape {
  return {
    parts: shapes.flatMap(({ parts }) => parts),
    unread: shapes.flatMap(({ unread }) => unread ?? []),
    rebuild(given, withheld) {
      let end = 0
      return shapes.map((shape) => {
        end += shape.parts.length
        return shape.rebuild(given.slice(end - shape.parts.length, end), withheld)
      })
    },
  }
}

/** Enumerations and ids must keep their values, or the shape is lost. No order fits in one. */
const TOKEN = /^[\w.:/-]{0,64}$/

const anyJson = (value: unknown): Shape => ({
  parts: [{ value }],
  bare: true,
  rebuild: ([given], withheld) =>
    withheld
      ? JSON.parse(JSON.stringify(value), (_, field) =>
          typeof field === 'string' && !TOKEN.test(field) ? given?.text : field,
        )
      : given?.value,
})

const textBlock = (text: string) => ({ type: 'text', text })

function block(value: unknown): Shape {
  if (isRecord(value) && value.type === 'text') return texts(value, 'text')
  if (isRecord(value) && ['image', 'audio', 'document'].includes(String(value.type))) {
    return opaque(value, value.mimeType ?? (isRecord(value.source) ? value.source.media_type : value.type), textBlock)
  }
  return asText(value, textBlock)
}

const listIn = (record: Fields, name: string, shape: (item: unknown) => Shape): Shape | undefined => {
  const list = record[name]
  return Array.isArray(list) ? inside(record, name, each(list.map(shape))) : undefined
}

function read(response: Fields): Shape | undefined {
  const { type, file } = response
  if (!isRecord(file)) return undefined
  if (type === 'text') return inside(response, 'file', texts(file, 'content'))
  const textFile = (content: string) => {
    const lines = content.split('\n').length
    const about = { filePath: file.filePath ?? '', numLines: lines, startLine: 1, totalLines: lines }
    return { type: 'text', file: { ...about, content } }
  }
  if (type === 'notebook') return asText(file.cells, textFile)
  if (type === 'pdf')
    return { ...asText('', textFile), parts: [{ value: file.base64, type: 'application/pdf', base64: true }] }
  return type === 'image' || type === 'parts' ? opaque(response, file.type ?? 'image/jpeg', textFile) : undefined
}

function shell(response: Fields): Shape {
  if (response.isImage) return opaque(response, 'image/png', (stdout) => ({ ...response, stdout, isImage: false }))
  // The model would get these blocks instead of `stdout`.
  const { structuredContent, ...plain } = response
  return texts(plain, 'stdout', 'stderr')
}

/** The model gets only a line that says where the change went, though the response holds the whole file. */
const change = (response: Fields): Shape => texts(response)

const BUILT_IN: Record<string, (response: Fields) => Shape | undefined> = {
  Bash: shell,
  PowerShell: shell,
  Read: read,
  Edit: change,
  MultiEdit: change,
  Write: change,
  NotebookEdit: change,
  WebFetch: (response) => texts(response, 'result'),
  // As one structure: a hit's address vouches for a fetch, and the commentary beside it must not.
  WebSearch: (response) =>
    inside(
      response,
      'results',
      asText(response.results, (text) => [text]),
    ),
  Grep: (response) => (typeof response.content === 'string' ? texts(response, 'content') : undefined),
  Agent: (response) => listIn(response, 'content', block) ?? texts(response),
  Task: (response) => listIn(response, 'content', block) ?? texts(response),
  ReadMcpResourceTool: (response) =>
    response.error
      ? undefined
      : listIn(response, 'contents', (item) => (isRecord(item) ? texts(item, 'text') : anyJson(item))),
}

export function shapeOf(tool: string, response: unknown = null): Shape {
  if (tool.startsWith('mcp__')) return Array.isArray(response) ? each(response.map(block)) : asText(response)
  if (typeof response === 'string') return asText(response)
  return (isRecord(response) && own(BUILT_IN, tool)?.(response)) || anyJson(response)
}

/** The result in its own shape, with `text` in place of all that it held. */
export function withheldResult(tool: string, response: unknown, text: string): unknown {
  const { parts, rebuild } = shapeOf(tool, response)
  return rebuild(
    parts.map(() => ({ value: text, text })),
    true,
  )
}
