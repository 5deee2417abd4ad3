import { anyOf } from '../../any-of.ts'
import { blank } from './spans.ts'

/** A quotation, or a list item with the indent of its content. */
type Container = '>' | number
/** A paragraph, or a stretch of HTML with the line that will end it. */
type Open = 'paragraph' | RegExp | undefined

const QUOTE = /^ {0,3}> ?/
const OPENER = /^ {0,3}(?:(>) ?|(?:[-*+]|\d{1,9}[.)])(?: {1,4}(?=[^ ])| ))/
const FENCE = /^ {0,3}(`{3,}(?![^`]*`)|~{3,})(.*)/
const ONE_LINE = /^ {0,3}(?:#{1,6} |(?:-{3,}|_{3,}|\*{3,}) *$)/
const UNDERLINE = /^ {0,3}(?:=+|-+) *$/
/** Only a list that starts at 1 can break into a paragraph. */
const LATER_NUMBER = /^ {0,3}(?!0*1[.)])\d/
/** CommonMark, section 4.6: these open a stretch of HTML anywhere, and any other tag if it is alone on its line. */
const BLOCK_TAGS = `address article aside base basefont blockquote body caption center col colgroup dd details dialog dir
  div dl dt fieldset figcaption figure footer form frame frameset h[1-6] head header hr html iframe legend li link main
  menu menuitem nav noframes ol optgroup option p param search section summary table tbody td tfoot
  th thead title tr track ul`
const HTML_BLOCK = new RegExp(`^ {0,3}</?${anyOf(BLOCK_TAGS)}[\\s/>]`, 'i')
const LONE_TAG = /^ {0,3}<\/?[a-z][a-z\d-]*(?:[ /][^<>]*)?> *$/i
/** These run on over blank lines. */
const CLOSED_HTML: [start: RegExp, end: RegExp][] = [
  [/^ {0,3}<!--/, /-->/],
  [/^ {0,3}<(?:pre|script|style|textarea)[ >]/i, /<\/(?:pre|script|style|textarea)>/i],
]
const BLANK = /^ *$/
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
  #open: Open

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
    if (this.#open instanceof RegExp) {
      if (this.#open.test(rest)) this.#open = undefined
      return false
    }
    const containers = this.#containers.slice(0, depth)
    const continues = this.#open === 'paragraph' && depth === this.#containers.length
    if (continues && LATER_NUMBER.test(rest)) return false
    if (continues && UNDERLINE.test(rest)) rest = ''
    for (let mark = OPENER.exec(rest); mark && containers.length < DEEPEST; mark = OPENER.exec(rest)) {
      containers.push(mark[1] ? '>' : mark[0].length)
      rest = rest.slice(mark[0].length)
      this.#open = undefined
    }
    const wasInParagraph = this.#open === 'paragraph'
    const isIndented = !wasInParagraph && rest.startsWith('    ')
    this.#fence = FENCE.exec(rest)?.[1]
    this.#open = this.#fence || isIndented ? undefined : opens(rest, wasInParagraph)
    // A paragraph may go on without the marks of its containers.
    if (!wasInParagraph || this.#open !== 'paragraph') this.#containers = containers
    return isIndented || this.#fence !== undefined
  }
}

function opens(line: string, inParagraph: boolean): Open {
  const end = CLOSED_HTML.find(([start]) => start.test(line))?.[1]
  if (end) return end.test(line) ? undefined : end
  if (BLANK.test(line) || ONE_LINE.test(line)) return undefined
  return HTML_BLOCK.test(line) || (!inParagraph && LONE_TAG.test(line)) ? BLANK : 'paragraph'
}

/** The source with code blocks blanked out, at the same offsets. */
export function maskCodeBlocks(source: string): string {
  const blocks = new Blocks()
  return source.replace(/([^\r\n]*)(\r\n?|\n|$)/g, (whole, line: string, end: string) =>
    blocks.isCode(line) && line.trim() !== '' ? blank(line) + end : whole,
  )
}
