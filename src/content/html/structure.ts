import { setOf } from './css/values.ts'
import type { Links } from './links.ts'
import { codeSpan, type Markdown } from './markdown.ts'
import { attribute, type Element } from './tree.ts'

const PARAGRAPHS = setOf('p dl hr figure section article')
const CODE_BLOCKS = setOf('pre listing xmp plaintext')
const CODE_SPANS = setOf('code kbd samp')
const MAX_COLUMN_SPAN = 16

export const isParagraph = (element: Element | undefined): boolean => PARAGRAPHS.has(element?.tagName ?? '')

function languageOf(pre: Element): string {
  const keys = [...pre.keys, ...pre.childNodes.slice(0, 2).flatMap((child) => ('keys' in child ? child.keys : []))]
  return keys.map((key) => /^\.lang(?:uage)?-([\w+#-]{1,16})$/.exec(key)?.[1]).find(Boolean) ?? ''
}

/** Turns the elements that have a meaning of their own into Markdown's constructs. */
export class Structure {
  readonly #out: Markdown
  readonly #links: Links
  /** For each open list, the number of its next item, or nothing if it has bullets. */
  readonly #lists: (number | undefined)[] = []
  #inLink = false
  #inCodeSpan = false

  constructor(out: Markdown, links: Links) {
    this.#out = out
    this.#links = links
  }

  /** Opens an element's construct, and gives the function that closes it. */
  open(element: Element, isInline: boolean): (() => void) | undefined {
    const { tagName } = element
    const out = this.#out
    if (tagName === 'a') return this.#link(element)
    if (out.inCode) return undefined
    if (CODE_SPANS.has(tagName)) return this.#codeSpan()
    if (isInline) return undefined
    if (/^h[1-6]$/.test(tagName)) return out.heading(Number(tagName[1]))
    if (CODE_BLOCKS.has(tagName)) return out.codeBlock(languageOf(element))
    switch (tagName) {
      case 'blockquote':
        return out.quote()
      case 'ul':
      case 'ol':
        return this.#list(element)
      case 'li':
        return this.#item()
      case 'table':
        return out.table(/^(?:presentation|none)$/.test(attribute(element, 'role') ?? ''))
      case 'tr':
        out.row()
        return undefined
      case 'td':
      case 'th':
        out.cell(Math.max(1, Math.min(Number(attribute(element, 'colspan')) || 1, MAX_COLUMN_SPAN)))
        return undefined
      default:
        return undefined
    }
  }

  #link(element: Element): (() => void) | undefined {
    const href = attribute(element, 'href')
    if (href === undefined || this.#inLink) return undefined
    this.#inLink = true
    const address = this.#links.follow(href)
    const close = address && this.#out.span((text) => (text === address ? text : `[${text}](${address})`))
    return () => {
      if (close) close()
      this.#inLink = false
    }
  }

  #codeSpan(): (() => void) | undefined {
    if (this.#inCodeSpan) return undefined
    this.#inCodeSpan = true
    const close = this.#out.span(codeSpan)
    return () => {
      close()
      this.#inCodeSpan = false
    }
  }

  #list(element: Element): () => void {
    const gap = this.#lists.length > 0 ? 1 : 2
    const start = Number(/^\d{1,9}/.exec(attribute(element, 'start') ?? '')?.[0] ?? 1)
    this.#lists.push(element.tagName === 'ol' ? start : undefined)
    this.#out.break(gap)
    return () => {
      this.#lists.pop()
      this.#out.break(gap)
    }
  }

  #item(): () => void {
    const number = this.#lists.at(-1)
    if (number !== undefined) this.#lists[this.#lists.length - 1] = number + 1
    return this.#out.item(number === undefined ? '- ' : `${number}. `)
  }
}
