import { blank } from './spans.ts'

/** A quotation, or a list item with the indent of its content. */
type Container = '>' | number

const QUOTE = /^ {0,3}> ?/
const OPENER = /^ {0,3}(?:(>) ?|(?:[-*+]|\d{1,9}[.)])(?: {1,4}(?=[^ ])| ))/
const FENCE = /^ {0,3}(`{3,}(?![^`]*`)|~{3,})(.*)/
const ONE_LINE = /^ {0,3}(?:#{1,6} |(?:---|===|___)[-=_ ]*$)/
const HTML_BLOCK = /^ {0,3}<\/?(?:div|p|details|summary|table|t[rdh]|center|section|[uo]l|li|blockquote|h[1-6])[\s/>]/i
const DEEPEST = 32

/** A tab reaches to the next multiple of four columns. */
const withoutTabs = (line: string): string =>
  line.split('\t').reduce((before, next) => before + ' '.repeat(4 - (before.length % 4)) + next)

/** How many of the open containers a line continues, and what follows their marks. */
function inside(containers: Container[], line: string): [depth: number, rest: string] {
  let rest = line
  for (const [depth, container] of containers.entries()) {
    const width = container === '>' ? QUOTE.exec(rest)?.[0].length : container
    if (!width || (container !== '>' && rest.slice(0, width).trim() !== '')) return [depth, rest]
    rest = rest.slice(width)
  }
  return [containers.length, rest]
}

/** Follows CommonMark's blocks from line to line, as far as it takes to tell which lines are code. */
class Blocks {
  #containers: Container[] = []
  #fence: string | undefined
  #open: 'paragraph' | 'html' | 'comment' | undefined

  isCode(line: string): boolean {
    let [depth, rest] = inside(this.#containers, `${withoutTabs(line)} `)
    // A fence, a comment or a stretch of HTML ends with the quotation or list item that holds it.
    if (depth < this.#containers.length) {
      this.#fence = undefined
      if (this.#open !== 'paragraph') this.#open = undefined
    }
    if (this.#fence) {
      const [, marks, info] = FENCE.exec(rest) ?? []
      if (marks?.startsWith(this.#fence) && info?.trim() === '') this.#fence = undefined
      return true
    }
    if (this.#open === 'comment' || this.#open === 'html') {
      if (this.#open === 'html' ? rest.trim() === '' : rest.includes('-->')) this.#open = undefined
      return false
    }
    const containers = this.#containers.slice(0, depth)
    for (let mark = OPENER.exec(rest); mark && containers.length < DEEPEST; mark = OPENER.exec(rest)) {
      containers.push(mark[1] ? '>' : mark[0].length)
      rest = rest.slice(mark[0].length)
      this.#open = undefined
    }
    const wasInParagraph = this.#open === 'paragraph'
    const isIndented = !wasInParagraph && rest.startsWith('    ')
    this.#fence = FENCE.exec(rest)?.[1]
    this.#open = this.#fence || isIndented ? undefined : opens(rest)
    // A paragraph may go on without the marks of its containers.
    if (!wasInParagraph || this.#open !== 'paragraph') this.#containers = containers
    return isIndented || this.#fence !== undefined
  }
}

function opens(line: string): 'paragraph' | 'html' | 'comment' | undefined {
  if (/^ {0,3}<!--/.test(line)) return line.includes('-->') ? undefined : 'comment'
  if (line.trim() === '' || ONE_LINE.test(line)) return undefined
  return HTML_BLOCK.test(line) ? 'html' : 'paragraph'
}

/** The source with code blocks blanked out, at the same offsets. */
export function maskCodeBlocks(source: string): string {
  const blocks = new Blocks()
  return source.replace(/([^\r\n]*)(\r\n?|\n|$)/g, (whole, line: string, end: string) =>
    blocks.isCode(line) && line.trim() !== '' ? blank(line) + end : whole,
  )
}
