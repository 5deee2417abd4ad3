import { blank } from './spans.ts'

const FENCE = /^[ \t>]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?![^`\n]*`)|~{3,})(.*)/
const LIST_ITEM = /^[ \t]*(?:[-*+]|\d+[.)])[ \t]/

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

/** The source with all code blanked out, at the same offsets. What is left is where markup can take effect. */
export const maskCode = (source: string): string =>
  maskCodeBlocks(source)
    .split(/(\n\r?\n)/)
    .map(maskCodeSpans)
    .join('')
