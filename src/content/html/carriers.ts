import { entryOf } from '../maps.ts'
import type { Hidden } from '../reading.ts'
import { setOf } from './css/values.ts'
import { collapse, hasMarkup, isProse, mayBeProse, proseInCode, proseInMarkup } from './prose.ts'
import { attribute, type Element } from './tree.ts'

/** Elements whose text is source, not content. */
const SOURCE_ELEMENTS = setOf('script style title desc metadata noscript noembed noframes iframe')

/** Attributes that hold names, addresses and geometry. They are examined only if they hold something else. */
const MACHINERY =
  setOf(`class id style href src srcset sizes rel type target width height d points viewBox transform fill
  role for name lang dir charset media xmlns tabindex colspan rowspan align valign border itemprop property`)

const PLAIN_WORDS = / [a-z]+ [a-z]+ [a-z]{2}|[^\0-\x7f]{9}/i

/** `<?xml …?>` and Word's `<![if !supportLists]>`, which a browser takes for comments. */
const DIRECTIVE = /^(?:\?xml|\[(?:if [^\]]*|endif)\]$)/

/** Looking for a passage in the page takes time in proportion to the page, so only the first few are looked for. */
const MAX_SEARCHES = 64

export const holdsSource = (element: Element | undefined): element is Element =>
  element !== undefined && SOURCE_ELEMENTS.has(element.tagName)

function carrierOf({ tagName }: Element, name: string): string {
  if (tagName === 'meta') return 'meta'
  if (name === 'alt' || name === 'title') return `${name}-text`
  return name.startsWith('data-') ? 'data-attribute' : name.startsWith('aria-') ? 'aria-attribute' : 'attribute'
}

/** Collects the text that is in a page but is no part of its content: comments, attributes, scripts and styles. */
export class Carriers {
  /** Passages for the fence, each with its carrier. */
  readonly #prose = new Map<string, string>()
  readonly #code = new Map<string, Set<string>>()

  addComment(text: string): void {
    if (hasMarkup(text) || DIRECTIVE.test(text)) this.addCode('comment', text)
    else this.addProse('comment', collapse(text).trim())
  }

  /** The text of an element such as `<script>`. */
  addSource(element: Element, text: string): void {
    const { tagName } = element
    const isLinkedData = tagName === 'script' && attribute(element, 'type')?.toLowerCase() === 'application/ld+json'
    this.addCode(isLinkedData ? 'json-ld' : tagName, text)
  }

  addAttributes(element: Element): void {
    for (const { name, value } of element.attrs) {
      if (MACHINERY.has(name) && !(mayBeProse(value) && PLAIN_WORDS.test(value))) continue
      if (name === 'class') this.#keep('attribute', value)
      else if (name !== 'srcdoc' || !element.inner) this.addCode(carrierOf(element, name), value)
    }
  }

  addProse(carrier: string, text: string): void {
    if (text && !this.#prose.has(text)) this.#prose.set(text, carrier)
  }

  /** Text of unknown kind. All of it is examined, and the prose in it is delivered. */
  addCode(carrier: string, text: string): void {
    if (!this.#keep(carrier, text) || !mayBeProse(text)) return
    const isProgram = carrier === 'script' || carrier === 'style' || carrier === 'json-ld' || /^\s*[[{]|\/\*/.test(text)
    const passages = isProgram && !/^\s*</.test(text) ? proseInCode(text) : proseInMarkup(text)
    if (passages.length === 0 && isProgram && !/[{}=]|\w\(/.test(text) && isProse(text))
      passages.push(collapse(text).trim())
    for (const passage of passages) this.addProse(carrier, passage)
  }

  /** The entries, less the prose that only repeats what a person sees. */
  list(visible: string): Hidden[] {
    const lines = new Set(this.#prose.size > MAX_SEARCHES ? visible.split('\n') : [])
    const hidden: Hidden[] = []
    let searches = 0
    for (const [text, carrier] of this.#prose) {
      const mayRepeat = carrier !== 'comment' && carrier !== 'aria-hidden'
      const repeats = mayRepeat && (lines.has(text) || (searches++ < MAX_SEARCHES && visible.includes(text)))
      if (!repeats) hidden.push({ carrier, text, use: 'everyday' })
    }
    for (const [carrier, texts] of this.#code) {
      const text = [...texts].filter((code) => !this.#prose.has(code)).join('\n')
      if (text) hidden.push({ carrier, text, use: 'technical' })
    }
    return hidden
  }

  /** Says whether the text is new. */
  #keep(carrier: string, text: string): boolean {
    const texts = entryOf(this.#code, carrier, () => new Set<string>())
    const { size } = texts
    return /\S/.test(text) && texts.add(text).size > size
  }
}
