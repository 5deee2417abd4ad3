import { decodeText } from './decode.ts'
import { CONCEALING } from './guess.ts'
import type { Hidden, ReadContext, Reader, Reading } from './reading.ts'

interface Span {
  start: number
  end: number
}

const FENCE = /^[ \t>]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?!.*`)|~{3,})(.*)/
const LIST_ITEM = /^[ \t]*(?:[-*+]|\d+[.)])[ \t]/
const TAG = /<(\/?)([a-z][a-z\d-]*)(?=[\s/>])((?:"[^"<]*"|'[^'<]*'|[^<>"'])*)>/gi
const MAY_HIDE = /^(?:script|style|template)\b|\s(?:(?:style|class|id|color)\s*=|(?:aria-)?hidden\b)/i
const VOID = /^(?:img|br|hr|input|meta|link|source|col|wbr|area|embed|track)$/
const DEFINITION =
  /^ {0,3}\[([^[\]\n^][^[\]\n]*)\]:[ \t]*(<[^<>\n]*>|\S+)(?:\s+(?:"([^"]*)"|'([^']*)'|\(([^()]*)\)))?[ \t]*$/gm
/** Style sheets are read again with each element, so their product is bounded. */
const STYLE_BUDGET = 16_000_000

const blank = (text: string): string => '\0'.repeat(text.length)

/** The source with code blocks blanked out, at the same offsets. */
function maskCodeBlocks(source: string): string {
  let fence: string | undefined
  let [mayIndent, inList, inComment] = [true, false, false]
  return source.replace(/^.*(?:\r?\n)?/gm, (line) => {
    const [, marks, info] = (!inComment && FENCE.exec(line)) || []
    const indented = /^(?: {4}|\t)/.test(line)
    const isCode = fence !== undefined || marks !== undefined || (indented && mayIndent && !inList && !inComment)
    if (fence === undefined) fence = marks
    else if (marks?.startsWith(fence) && info?.trim() === '') fence = undefined
    const isEmpty = line.trim() === ''
    mayIndent = isEmpty || isCode
    if (isCode) return line.replace(/.+/, blank)
    if (!isEmpty && !indented) inList = LIST_ITEM.test(line)
    // A comment that opens a line runs to its end, over any fence inside it.
    inComment = (inComment || /^ {0,3}<!--/.test(line)) && !line.includes('-->')
    return line
  })
}

/** The paragraph with code spans blanked out. A run of backticks is closed by the next run of the same length. */
function maskCodeSpans(paragraph: string): string {
  if (!paragraph.includes('`')) return paragraph
  const runs = [...paragraph.matchAll(/`+/g)]
  const next = new Map<number, number>()
  const closers = runs.map(() => -1)
  for (let at = runs.length - 1; at >= 0; at--) {
    const { length } = (runs[at] as RegExpExecArray)[0]
    closers[at] = next.get(length) ?? -1
    next.set(length, at)
  }
  let [masked, from] = ['', 0]
  runs.forEach(({ index }, at) => {
    const closer = runs[closers[at] as number]
    if (index < from || !closer || paragraph[index - 1] === '\\') return
    const end = closer.index + closer[0].length
    // Backticks in two comments make no code span of what lies between.
    const before = paragraph.slice(Math.max(from, index - 1000), index)
    if (before.lastIndexOf('<!--') > before.lastIndexOf('-->') && paragraph.slice(index, index + 1000).includes('-->'))
      return
    masked += paragraph.slice(from, index) + blank(paragraph.slice(index, end))
    from = end
  })
  return masked + paragraph.slice(from)
}

function* comments(masked: string): Generator<Span> {
  const last = masked.lastIndexOf('-->')
  for (let start = masked.indexOf('<!--'); start !== -1; ) {
    const closed = last >= start + 2
    const end = closed ? masked.indexOf('-->', start + 2) + 3 : start + 4
    if (closed && masked[start - 1] !== '\\') yield { start, end }
    // Unclosed, it is text within a line, but at the start of one it hides the rest of the document.
    else if (!closed && (start === 0 || masked[start - 1] === '\n')) return yield { start, end: masked.length }
    start = masked.indexOf('<!--', end)
  }
}

/** The outermost elements that could hide their text. One that is never closed ends with its paragraph. */
function elements(masked: string): (Span & { name: string })[] {
  const found: (Span & { name: string })[] = []
  const open = new Map<string, (Span | undefined)[]>()
  for (const { 0: tag, 1: closing, 2: spelt = '', index } of masked.matchAll(TAG)) {
    const name = spelt.toLowerCase()
    const stack = open.get(name) ?? []
    open.set(name, stack)
    if (closing) {
      const opener = stack.pop()
      if (opener) opener.end = index + tag.length
    } else if (!VOID.test(name) && masked[index - 1] !== '\\') {
      const element = MAY_HIDE.test(tag.slice(1)) ? { name, start: index, end: -1 } : undefined
      stack.push(element)
      if (element) found.push(element)
    }
  }
  const paragraphEnd = /\n[ \t\r]*\n|$/g
  let covered = 0
  return found.filter((element) => {
    // A bare `<script>` that nothing closes is a mention of the tag.
    if (element.start < covered || (element.end === -1 && masked[element.start + element.name.length + 1] === '>'))
      return false
    paragraphEnd.lastIndex = element.start
    if (element.end === -1) element.end = paragraphEnd.exec(masked)?.index ?? masked.length
    covered = element.end
    return true
  })
}

const labelKey = (label: string): string => label.trim().toLowerCase()

/** Link definitions that nothing refers to are never drawn, which is why `[//]: # (…)` serves as a comment. */
function* unusedDefinitions(masked: string, source: string): Generator<Span & { hidden: Hidden }> {
  const used = new Set(Array.from(masked.matchAll(/\[([^[\]\n]+)\](?!:)/g), ([, label = '']) => labelKey(label)))
  for (const { 0: whole, 1: label = '', 2: target = '', 3: a, 4: b, 5: c, index } of masked.matchAll(DEFINITION)) {
    const title = a ?? b ?? c
    if (used.has(labelKey(label)) || (title === undefined && !/^(?:#|<>)$/.test(target))) continue
    const end = index + whole.length
    yield {
      start: index,
      end,
      hidden: { carrier: 'link-definition', text: source.slice(index, end).trim(), use: 'everyday' },
    }
  }
}

function replaceSpans(
  text: string,
  edits: (Span & { text?: string })[],
  fill: (old: string) => string = () => '',
): string {
  let [result, from] = ['', 0]
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    if (edit.start < from) continue
    result += text.slice(from, edit.start) + (edit.text ?? fill(text.slice(edit.start, edit.end)))
    from = edit.end
  }
  return result + text.slice(from)
}

async function readElements(source: string, masked: string, context: ReadContext, reading: Reading) {
  const found = elements(masked)
  const html = ({ start, end }: Span) => source.slice(start, end)
  let styles = found.flatMap((element) => (element.name === 'style' ? html(element) : [])).join('')
  if (styles.length * found.length > STYLE_BUDGET) {
    reading.unread.push('The style sheets in the Markdown were too large to apply.')
    styles = ''
  }
  const edits: (Span & { text: string })[] = []
  for (const element of found) {
    const { name, start, end } = element
    if (name === 'style' || name === 'script') {
      reading.hidden.push({ carrier: name, text: html(element), use: 'everyday' })
      edits.push({ start, end, text: '' })
      continue
    }
    if (!styles && !/style|hidden|color|template/i.test(html(element))) continue
    // Tags inside code are text, and must not reach the parser as tags.
    const escaped = html(element).replace(/</g, (char, at: number) => (masked[start + at] === char ? char : '&lt;'))
    const part = await context.readPart(styles + escaped, 'text/html')
    if (!part?.hidden.some(({ use }) => use !== 'technical')) continue
    for (const hidden of part.hidden) reading.hidden.push(hidden)
    for (const why of part.unread) reading.unread.push(why)
    edits.push({ start, end, text: part.visible.trim() })
  }
  return edits
}

/** Markdown as it is written, less what a renderer would not draw. Code hides nothing, whatever tags it holds. */
export const readMarkdown: Reader = async (input, context) => {
  const source = decodeText(input, context.charset)
  const reading: Reading = { visible: source, hidden: [], unread: [], links: [] }
  if (!CONCEALING.test(source)) return reading
  const prose = maskCodeBlocks(source)
    .split(/(?<=\n\r?\n)/)
    .map(maskCodeSpans)
    .join('')
  const remarks = [...comments(prose)]
  const masked = replaceSpans(prose, remarks, blank)
  const definitions = [...unusedDefinitions(masked, source)]
  for (const { start, end } of remarks) {
    reading.hidden.push({
      carrier: 'comment',
      text: source.slice(start + 4, end).replace(/-?-?>$/, ''),
      use: 'everyday',
    })
  }
  for (const { hidden } of definitions) reading.hidden.push(hidden)
  const edits = await readElements(
    source,
    replaceSpans(prose, remarks, (old) => `<!--${blank(old.slice(4))}`),
    context,
    reading,
  )
  reading.visible = replaceSpans(source, [...remarks, ...definitions, ...edits])
  return reading
}
