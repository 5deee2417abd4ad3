import { isDeepStrictEqual } from 'node:util'
import {
  applyEdits,
  findNodeAtLocation,
  type JSONPath,
  type Node,
  type ParseError,
  parse,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser'
import { GloveboxError } from '../../errors.ts'
import { isRecord } from '../../json.ts'
import { excerpt } from '../../printable.ts'

// Edits to a JSON file of someone else's. Only the bytes of the value in question change. jsonc-parser's own `modify`
// will not do: it reformats the lines around an edit.

const LENIENT = { allowTrailingComma: true }

function treeOf(text: string): Node {
  const errors: ParseError[] = []
  const root = parseTree(text, errors, LENIENT)
  const [error] = errors
  if (root?.type === 'object' && !error) return root
  const line = text.slice(0, error?.offset).split('\n').length
  const fault = error
    ? `is not valid JSON (${printParseErrorCode(error.error)} on line ${line})`
    : 'is not a JSON object'
  throw new GloveboxError('ERR_SETUP', `It ${fault}.`)
}

const orEmpty = (text: string): string => (text.trim() === '' ? '{}\n' : text)

/** The value at `path`, as plain data. */
export function valueAt(given: string, path: JSONPath): unknown {
  const text = orEmpty(given)
  const node = findNodeAtLocation(treeOf(text), path)
  return node && parse(text.slice(node.offset, node.offset + node.length), [], LENIENT)
}

const splice = (text: string, from: number, to: number, content: string): string =>
  applyEdits(text, [{ offset: from, length: to - from, content }])

const endOf = ({ offset, length }: Node): number => offset + length

/** How the file lays out what is nested `depth` deep. A file on one line stays on one line. */
function styleOf(text: string): {
  lineAt(depth: number): string
  write(value: unknown, depth: number): string
  gap: string
} {
  const isCompact = !/\n/.test(text.trim()) && text.trim() !== '{}'
  const indent = isCompact ? '' : (/^[ \t]+(?=["/])/m.exec(text)?.[0] ?? '  ')
  const lineAt = (depth: number) => (isCompact ? '' : (text.includes('\r\n') ? '\r\n' : '\n') + indent.repeat(depth))
  const write = (value: unknown, depth: number) => JSON.stringify(value, null, indent).replaceAll('\n', lineAt(depth))
  return { lineAt, write, gap: isCompact ? '' : ' ' }
}

/** Puts an entry after the one that ends at `end`. A comment on that one's line stays with it. */
function appended(text: string, end: number, entry: string): string {
  const [remark = '', comma] = /^(,)?[ \t]*\/\/[^\r\n]*/.exec(text.slice(end)) ?? []
  return splice(text, end, end + remark.length, comma ? `${remark}${entry},` : `,${remark}${entry}`)
}

/** Of two equal keys an edit would find the first, and the file's program uses the last. */
function checkUnique(root: Node, path: JSONPath): void {
  for (const [depth, key] of path.entries()) {
    const siblings = findNodeAtLocation(root, path.slice(0, depth))?.children ?? []
    if (siblings.filter(({ type, children }) => type === 'property' && children?.[0]?.value === key).length > 1) {
      throw new GloveboxError('ERR_SETUP', `The key "${excerpt(path.slice(0, depth + 1).join('.'))}" is given twice.`)
    }
  }
}

/** Sets the value at `path`, making the objects on the way. An index past a list's end appends. */
export function setValue(given: string, path: JSONPath, value: unknown): string {
  const text = orEmpty(given)
  const [root, { lineAt, write, gap }] = [treeOf(text), styleOf(text)]
  checkUnique(root, path)
  if (isDeepStrictEqual(valueAt(text, path), value)) return given
  const [above, key = '', depth] = [path.slice(0, -1), path.at(-1), path.length]
  const [node, parent] = [findNodeAtLocation(root, path), findNodeAtLocation(root, above)]
  if (node) return splice(text, node.offset, endOf(node), write(value, depth))
  if (!parent) return setValue(text, above, typeof key === 'number' ? [value] : { [key]: value })
  if (parent.type !== (typeof key === 'number' ? 'array' : 'object')) {
    throw new GloveboxError(
      'ERR_SETUP',
      `Its "${above.join('.')}" is not ${typeof key === 'number' ? 'a list' : 'an object'}.`,
    )
  }
  const entry = `${lineAt(depth)}${typeof key === 'number' ? '' : `${JSON.stringify(key)}:${gap}`}${write(value, depth)}`
  const last = parent.children?.at(-1)
  if (last) return appended(text, endOf(last), entry)
  const inner = text.slice(parent.offset + 1, endOf(parent) - 1).trimEnd()
  return splice(text, parent.offset + 1, endOf(parent) - 1, inner + entry + lineAt(depth - 1))
}

const isEmpty = (value: unknown): boolean =>
  (Array.isArray(value) || isRecord(value)) && Object.keys(value).length === 0

/** Takes out an entry's own lines, if there are comments between `from` and them. Those are not the entry's. */
function withoutLines(text: string, from: number, entry: Node): string | undefined {
  const kept = /^,?(?:\s*\/\/[^\r\n]*(?=[\r\n]))+/.exec(text.slice(from, entry.offset))?.[0]
  const after = /^,?(?=[ \t]*(?:\/\/|\r?\n))/.exec(text.slice(endOf(entry)))?.[0]
  if (kept === undefined || after === undefined) return undefined
  return splice(text, from, endOf(entry) + after.length, after ? kept : kept.replace(/^,/, ''))
}

/** Removes the value at `path`, and each object or list that is left empty by that. */
export function removeValue(text: string, path: JSONPath): string {
  const node = findNodeAtLocation(treeOf(orEmpty(text)), path)
  const entry = node?.parent?.type === 'property' ? node.parent : node
  const parent = entry?.parent
  if (!entry || !parent?.children) return text
  const at = parent.children.indexOf(entry)
  const [previous, next] = [parent.children[at - 1], parent.children[at + 1]]
  const from = previous ? endOf(previous) : parent.offset + 1
  const sparing = withoutLines(text, from, entry)
  if (sparing !== undefined) return sparing
  const rest = previous
    ? splice(text, from, endOf(entry), '')
    : next
      ? splice(text, entry.offset, next.offset, '')
      : splice(text, from, endOf(parent) - 1, '')
  const above = path.slice(0, -1)
  return above.length > 0 && isEmpty(valueAt(rest, above)) ? removeValue(rest, above) : rest
}

/** Gives the value at `path` another key, where it stands. */
export function renameKey(text: string, path: JSONPath, key: string): string {
  const name = findNodeAtLocation(treeOf(text), path)?.parent?.children?.[0]
  return name ? splice(text, name.offset, endOf(name), JSON.stringify(key)) : text
}

const itemsAt = (text: string, path: JSONPath): Node[] => findNodeAtLocation(treeOf(text), path)?.children ?? []

/** Puts `items` at the start of a list, each on a line of its own if the first one now is. */
export function prependItems(text: string, path: JSONPath, items: unknown[]): string {
  const [first] = itemsAt(text, path)
  if (!first) return setValue(text, path, items)
  const before = text.slice(0, first.offset)
  const gap = /\r?\n[ \t]*$/.exec(before.slice(before.trimEnd().length))?.[0] ?? styleOf(text).gap
  return splice(text, first.offset, first.offset, items.map((item) => `${JSON.stringify(item)},${gap}`).join(''))
}

/** Takes `count` items from the start of a list, and the list too if that is all of it. */
export function dropItems(text: string, path: JSONPath, count: number): string {
  const { 0: first, [count]: kept } = itemsAt(text, path)
  return first && kept ? splice(text, first.offset, kept.offset, '') : removeValue(text, path)
}
