import { absorb } from '../absorb.ts'
import { entryOf } from '../maps.ts'
import type { ReadContext, Reading } from '../reading.ts'
import type { Edit, Span } from './spans.ts'

interface Element extends Span {
  name: string
  /** Where its opening tag ends. */
  body: number
}

const TAG = /<(\/?)([a-z][a-z\d-]*)(?=[\s/>])(?:[^<>"']*(?:(?:"[^"<]*"|'[^'<]*')[^<>"']*){0,99}|[^<>]*)>/gi
const MAY_MATTER = /^<(?:script|style|template)\b|\s(?:(?:style|class|id|(?:bg)?color)\s*=|(?:aria-)?hidden\b)/i
const VOID = /^(?:img|br|hr|input|meta|link|source|col|wbr|area|embed|track)$/
const UNCLOSED = -1
/** Style sheets are read again with each element, so the product of the two is bounded. */
const STYLE_BUDGET = 16_000_000
/** Each element is a page of its own to the HTML reader, which costs far more than its length. */
const MOST_ELEMENTS = 10_000

/** Elements that could hide text, or be its background, in the order in which they open. */
function candidates(masked: string): Element[] {
  const found: Element[] = []
  const open = new Map<string, (Element | undefined)[]>()
  for (const { 0: tag, 1: closing, 2: spelt = '', index } of masked.matchAll(TAG)) {
    const name = spelt.toLowerCase()
    const stack = entryOf(open, name, () => [])
    if (closing) {
      const opener = stack.pop()
      if (opener) opener.end = index + tag.length
    } else if (!VOID.test(name) && masked[index - 1] !== '\\') {
      const element = MAY_MATTER.test(tag) ? { name, start: index, body: index + tag.length, end: UNCLOSED } : undefined
      stack.push(element)
      if (element) found.push(element)
    }
  }
  return found
}

/** An opening tag that nothing closes, in the middle of a sentence, is being talked about. */
const isMention = (masked: string, { start, body, end }: Element): boolean =>
  end === UNCLOSED && /[\w,] $/.test(masked.slice(Math.max(0, start - 2), start)) && /[ .,;]/.test(masked[body] ?? ' ')

/** An element that is never closed ends with its paragraph. */
function outermost(masked: string): Element[] {
  const paragraphEnd = /\n[ \t\r]*\n|$/g
  let covered = 0
  return candidates(masked).filter((element) => {
    if (element.start < covered || isMention(masked, element)) return false
    paragraphEnd.lastIndex = element.start
    if (element.end === UNCLOSED) element.end = paragraphEnd.exec(masked)?.index ?? masked.length
    covered = element.end
    return true
  })
}

/** Puts inline HTML through the HTML reader. An element that hides nothing is left as it was written. */
export async function readElements(
  source: string,
  masked: string,
  context: ReadContext,
  into: Reading,
): Promise<Edit[]> {
  const elements = outermost(masked)
  const sheets = elements.filter(({ name }) => name === 'style')
  let styles = sheets.map(({ start, end }) => source.slice(start, end)).join('')
  if (styles.length * elements.length > STYLE_BUDGET) {
    into.unread.push('The style sheets in the Markdown were too large to apply.')
    styles = ''
  }
  if (elements.splice(MOST_ELEMENTS).length > 0) into.unread.push('The Markdown has too many HTML elements to lay out.')
  const edits: Edit[] = []
  for (const { name, start, end } of elements) {
    const html = source.slice(start, end)
    if (name === 'style' || name === 'script') {
      into.hidden.push({ carrier: name, text: html, use: 'everyday' })
      edits.push({ start, end, text: '' })
    } else if (styles || /style|hidden|color|template/i.test(html)) {
      // A tag inside code is text. A comment is masked too, and has been taken care of.
      const escaped = html.replace(/<(?!!--)/g, (char, at: number) => (masked[start + at] === char ? char : '&lt;'))
      const part = await context.readPart(styles + escaped, 'text/html')
      if (!part || (part.unread.length === 0 && part.hidden.every(({ use }) => use === 'technical'))) continue
      edits.push({ start, end, text: absorb(into, part).trim() })
    }
  }
  return edits
}
