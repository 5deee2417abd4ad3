import { maskCodeBlocks } from './blocks.ts'
import { blank } from './spans.ts'

/** No code span reaches past a heading, or into a blank line, a list item, a table's row or a block of code. */
const BLOCK_EDGE = /(^ {0,3}#{1,6} .*|\n(?=[ \t>]*(?:\r?\n|[-*+] |\d{1,9}[.)] |[|\0])))/m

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
export const maskCode = (source: string): string => maskCodeBlocks(source).split(BLOCK_EDGE).map(maskCodeSpans).join('')
