import { excerpt } from '../../../printable.ts'
import { log } from '../log.ts'
import { type Fields, fieldsOf } from '../wire/json.ts'
import type { Request } from '../wire/message.ts'
import { isStateless } from '../wire/protocol.ts'

// A tool's schema marks with `x-mcp-header` the arguments that HTTP repeats as headers (2026-07-28, Streamable HTTP,
// "Schema Extension").

interface Mark {
  name: unknown
  type: unknown
  /** The keys that lead to the argument. Absent unless `properties` alone leads to the mark. */
  path: string[] | undefined
}

const TOKEN = /^[!#$%&'*+.^_`|~\w-]+$/
const HOLDS_DATA = /^(const|default|enum|examples)$/
const HOLDS_NAMED_SCHEMAS = /^(\$defs|definitions|dependencies|dependentSchemas|patternProperties)$/

const headerOf = ({ name }: Mark): string => `mcp-param-${String(name).toLowerCase()}`

const FAULTS: [why: string, has: (mark: Mark) => boolean][] = [
  ['is no header name', ({ name }) => typeof name !== 'string' || !TOKEN.test(name)],
  ['is not on a property that `properties` alone leads to', ({ path }) => !path?.length],
  [
    'is not on a string, integer or boolean',
    ({ type }) => type !== 'string' && type !== 'integer' && type !== 'boolean',
  ],
]

function marksIn(schema: unknown, path?: string[]): Mark[] {
  const { 'x-mcp-header': name, properties, type, ...rest } = fieldsOf(schema)
  const elsewhere = Object.entries(rest)
    .filter(([keyword]) => !HOLDS_DATA.test(keyword))
    .flatMap(([keyword, value]) => (HOLDS_NAMED_SCHEMAS.test(keyword) ? Object.values(fieldsOf(value)) : value))
  return [
    ...(name === undefined ? [] : [{ name, type, path }]),
    ...Object.entries(fieldsOf(properties)).flatMap(([key, inner]) => marksIn(inner, path && [...path, key])),
    ...elsewhere.flatMap((inner) => marksIn(inner)),
  ]
}

function faultAmong(marks: Mark[]): string | undefined {
  const isRepeated = new Set(marks.map(headerOf)).size < marks.length
  return FAULTS.find(([, has]) => marks.some(has))?.[0] ?? (isRepeated ? 'is used twice' : undefined)
}

/** Each header that a valid schema declares, with its argument. */
export function headerParameters(inputSchema: unknown, args: unknown): [header: string, value: unknown][] {
  const marks = marksIn(inputSchema, [])
  if (faultAmong(marks)) return []
  return marks.map((mark) => [headerOf(mark), mark.path?.reduce((value, key) => fieldsOf(value)[key], args)])
}

/** The tools in `answer`, if `request` lists them in the generation that has these headers. */
export function listedTools(request: Request, answer: unknown): Fields[] | undefined {
  const { tools } = fieldsOf(fieldsOf(answer).result)
  return request.method === 'tools/list' && isStateless(request) && Array.isArray(tools)
    ? tools.map(fieldsOf)
    : undefined
}

function isValid({ name, inputSchema }: Fields): boolean {
  const fault = faultAmong(marksIn(inputSchema, []))
  if (fault) log(`The tool "${excerpt(String(name))}" is not listed, since an x-mcp-header in its schema ${fault}.`)
  return !fault
}

/** A client on HTTP must leave out such tools. Ours may be on stdio, where it need not look. */
export function withoutInvalidTools(request: Request, answer: unknown): unknown {
  const tools = listedTools(request, answer)?.filter(isValid)
  return tools ? { ...fieldsOf(answer), result: { ...fieldsOf(fieldsOf(answer).result), tools } } : answer
}
