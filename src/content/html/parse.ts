import { type DefaultTreeAdapterMap, defaultTreeAdapter, html, Parser, Token } from 'parse5'
import { GloveboxError } from '../../errors.ts'
import type { Limits } from '../../limits.ts'
import { isMarkerTag } from '../marker-names.ts'
import { RunTokenizer } from './tokenizer.ts'
import { createElement, indexTree, type Node, type Tree } from './tree.ts'

/** Keeps the tags that pose as a host's markers as text too, so that they are stripped and reported later. */
class MarkerKeepingParser extends Parser<DefaultTreeAdapterMap> {
  override tokenizer = new RunTokenizer(this.options, this)

  override onStartTag(token: Token.TagToken): void {
    super.onStartTag(token)
    this.#keep(token, '<')
  }

  override onEndTag(token: Token.TagToken): void {
    this.#keep(token, '</')
    super.onEndTag(token)
  }

  #keep({ tagID, tagName }: Token.TagToken, opening: string): void {
    if (tagID !== html.TAG_ID.UNKNOWN || !isMarkerTag(tagName)) return
    this.onCharacter({ type: Token.TokenType.CHARACTER, chars: `${opening}${tagName}>`, location: null })
  }
}

const tooLarge = (what: string) =>
  new GloveboxError('ERR_INPUT_TOO_LARGE', `The HTML makes ${what}.`, {
    hint: 'The limits are "htmlElements" and "textBytes", under "limits" in the configuration.',
  })

type Adapter = typeof defaultTreeAdapter

/** Counts while parsing, since each paragraph reopens every formatting tag that was left open, attributes and all. */
function counting(limits: Limits, onElement?: (count: number) => void): Adapter['createElement'] {
  const attributeLimit = 4 * limits.textBytes
  let elements = 0
  let attributeSize = 0
  return (name, namespace, attributes) => {
    if (++elements > limits.htmlElements) throw tooLarge(`more than the limit of ${limits.htmlElements} elements`)
    for (const { value } of attributes) attributeSize += value.length + 1
    if (attributeSize > attributeLimit) throw tooLarge(`more than the limit of ${attributeLimit} bytes of attributes`)
    onElement?.(elements)
    return createElement(name, namespace, attributes)
  }
}

/** Few real pages have as many elements. */
const MANY_ELEMENTS = 100_000

/** Parses without keeping the tree, so that a page past the limits is refused before it has taken the memory. */
function checkLimits(source: string, limits: Limits): void {
  const forget = () => {}
  const treeAdapter: Adapter = {
    ...defaultTreeAdapter,
    createElement: counting(limits),
    ...{ appendChild: forget, insertBefore: forget, insertText: forget, insertTextBefore: forget },
  }
  MarkerKeepingParser.parse<DefaultTreeAdapterMap>(source, { treeAdapter })
}

/** Parses a page, and the frames that it carries inline, under one count. */
export function parsePage(source: string, limits: Limits): [Tree, ...Tree[]] {
  const treeAdapter: Adapter = {
    ...defaultTreeAdapter,
    createElement: counting(limits, (count) => count === MANY_ELEMENTS && checkLimits(source, limits)),
    // Most elements have one child, and the first `push` would make room for seventeen.
    appendChild(parent, child) {
      if (parent.childNodes.length > 0) parent.childNodes.push(child)
      else parent.childNodes = [child]
      child.parentNode = parent
    },
    insertText(parent, text) {
      if (parent.childNodes.length > 0) defaultTreeAdapter.insertText(parent, text)
      else treeAdapter.appendChild(parent, defaultTreeAdapter.createTextNode(text))
    },
  }
  return indexTree(source, (markup) => {
    const document = MarkerKeepingParser.parse<DefaultTreeAdapterMap>(markup, { treeAdapter })
    return { nodes: document.childNodes as Node[], quirks: document.mode === html.DOCUMENT_MODE.QUIRKS }
  })
}
