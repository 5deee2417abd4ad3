import { isDeepStrictEqual } from 'node:util'
import { type Document, isMap, isNode, isScalar, isSeq, type Node, parseDocument, stringify } from 'yaml'
import { GloveboxError } from '../../errors.ts'
import { isRecord } from '../../json.ts'
import type { Path, Syntax } from '../setup/syntax.ts'

// Edits to Hermes' config, line by line: writing the document out again would refold and reindent all of it.

/** Hermes reads YAML 1.1, in which `off` is a boolean. */
const VERSION = { version: '1.1' } as const

function documentOf(text: string): Document {
  const document = parseDocument(text, VERSION)
  const [error] = document.errors
  if (error)
    throw new GloveboxError('ERR_SETUP', `It is not valid YAML (${error.code} on line ${error.linePos?.[0].line}).`)
  const { contents } = document
  if (isMap(contents) || (document.toJS() ?? null) === null) return document
  throw new GloveboxError('ERR_SETUP', 'It is not a YAML mapping.')
}

const valueAt = (text: string, path: Path): unknown =>
  path.reduce<unknown>(
    (value, key) => (isRecord(value) || Array.isArray(value) ? (value as Record<string, unknown>)[key] : undefined),
    documentOf(text).toJS(),
  ) ?? undefined

interface Entry {
  key: unknown
  /** Its whole lines, and what they begin with. */
  from: number
  to: number
  indent: string
}

/** Where a node's own text ends. A block's range goes on over the comments that follow it. */
function endOf(node: unknown): number {
  if (isMap(node) && !node.flow) return Math.max(endOf(node.items.at(-1)?.key), endOf(node.items.at(-1)?.value))
  if (isSeq(node) && !node.flow) return endOf(node.items.at(-1))
  return isNode(node) ? (node.range?.[1] ?? 0) : 0
}

/** The entries of the block at `path`. Nothing if it is written on one line, or is no collection. */
function entriesAt(text: string, path: Path): Entry[] | undefined {
  const node = documentOf(text).getIn(path, true)
  const entry = (key: unknown, first: unknown, end: number): Entry => {
    const from = text.lastIndexOf('\n', ((first as Node).range?.[0] ?? 0) - 1) + 1
    const to = text.indexOf('\n', end - 1) + 1 || text.length
    return { key, from, to, indent: /^ */.exec(text.slice(from, to))?.[0] ?? '' }
  }
  if (isSeq(node) && !node.flow) return node.items.map((item, at) => entry(at, item, endOf(item)))
  if (!isMap(node) || node.flow) return undefined
  return node.items.map(({ key, value }) =>
    entry(isScalar(key) ? key.value : key, key, Math.max(endOf(key), endOf(value))),
  )
}

function spliced(text: string, { from, to, indent }: Omit<Entry, 'key'>, value: unknown): string {
  const newline = text.includes('\r\n') ? '\r\n' : '\n'
  const lines = stringify(value, { ...VERSION, lineWidth: 0 })
    .trimEnd()
    .split('\n')
  const gap = from > 0 && text[from - 1] !== '\n' ? newline : ''
  return text.slice(0, from) + gap + lines.map((line) => indent + line + newline).join('') + text.slice(to)
}

function withEntry(holder: unknown, key: string | number, value: unknown, path: Path): unknown {
  const isList = typeof key === 'number'
  if (holder !== undefined && !(isList ? Array.isArray(holder) : isRecord(holder))) {
    throw new GloveboxError('ERR_SETUP', `Its "${path.join('.')}" is not ${isList ? 'a list' : 'a mapping'}.`)
  }
  return isList ? ((holder ?? []) as unknown[]).toSpliced(key, 1, value) : { ...(holder as object), [key]: value }
}

/** Rewrites a whole document that has no block to edit: an empty one, or one in braces. */
function rewritten(text: string, value: unknown): string {
  const [from = text.length, to = from] = documentOf(text).toJS() ? (documentOf(text).contents?.range ?? []) : []
  return spliced(text, { from, to, indent: '' }, value)
}

function setValue(text: string, path: Path, value: unknown): string {
  if (isDeepStrictEqual(valueAt(text, path), value)) return text
  const [above, key] = [path.slice(0, -1), path.at(-1)]
  if (key === undefined) return rewritten(text, value)
  const whole = withEntry(valueAt(text, above), key, value, above)
  const entries = entriesAt(text, above)
  const last = entries?.at(-1)
  if (!last) return setValue(text, above, whole)
  const place = entries?.find((entry) => entry.key === key) ?? { ...last, from: last.to }
  return spliced(text, place, withEntry(undefined, typeof key === 'number' ? 0 : key, value, above))
}

function removeValue(text: string, path: Path): string {
  const [above, key = ''] = [path.slice(0, -1), path.at(-1)]
  const holder = valueAt(text, above)
  if (typeof holder !== 'object' || !Object.hasOwn(holder as object, key)) return text
  const rest = Array.isArray(holder)
    ? holder.toSpliced(Number(key), 1)
    : Object.fromEntries(Object.entries(holder as object).filter(([name]) => name !== key))
  if (above.length > 0 && Object.keys(rest).length === 0) return removeValue(text, above)
  const entry = entriesAt(text, above)?.find((it) => it.key === key)
  return entry ? text.slice(0, entry.from) + text.slice(entry.to) : setValue(text, above, rest)
}

export const yaml: Syntax = { valueAt, setValue, removeValue }
