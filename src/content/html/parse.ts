import { type DefaultTreeAdapterMap, defaultTreeAdapter, html, Parser, Token } from 'parse5'
import { GloveboxError } from '../../errors.ts'
import type { Limits } from '../../limits.ts'
import { isMarkerTag } from '../marker-names.ts'
import { BYTES } from './budget.ts'
import { RunTokenizer } from './tokenizer.ts'
import { createElement, indexTree, type Node, type Tree } from './tree.ts'

type Base = Parser<DefaultTreeAdapterMap>

/** Chromium, Firefox and Safari nest no deeper, so a hidden element at this depth hides only its own text. */
const MAX_DEPTH = 512

class PageParser extends Parser<DefaultTreeAdapterMap> {
  override tokenizer = new RunTokenizer(this.options, this)

  override onStartTag(token: Token.TagToken): void {
    // An array that was pushed to has room for seventeen.
    if (token.attrs.length > 0) token.attrs = token.attrs.slice()
    super.onStartTag(token)
    this.#keep(token, '<')
  }

  override onEndTag(token: Token.TagToken): void {
    this.#keep(token, '</')
    super.onEndTag(token)
  }

  override _attachElementToTree(...[element, location, place]: Parameters<Base['_attachElementToTree']>): void {
    const isTooDeep = this.openElements.stackTop >= MAX_DEPTH && !place.beforeElement
    const parent = isTooDeep && this.treeAdapter.getParentNode(place.parent)
    super._attachElementToTree(element, location, parent ? { ...place, parent } : place)
  }

  /** Keeps the tags that pose as a host's markers as text too, so that they are stripped and reported later. */
  #keep({ tagID, tagName }: Token.TagToken, opening: string): void {
    if (tagID !== html.TAG_ID.UNKNOWN || !isMarkerTag(tagName)) return
    this.onCharacter({ type: Token.TokenType.CHARACTER, chars: `${opening}${tagName}>`, location: null })
  }
}

const tooLarge = (what: string) =>
  new GloveboxError('ERR_INPUT_TOO_LARGE', `The HTML makes ${what}.`, {
    hint: 'The limits are "htmlElements" and "textBytes", under "limits" in the configuration.',
  })

/**
 * Parses a page, and the frames that it carries inline, and says how many bytes of memory they take. It counts while
 * parsing, since each paragraph reopens every formatting tag that was left open, attributes and all. Comments count as
 * elements: each starts a new piece of text, which takes as much memory.
 */
export function parsePage(source: string, limits: Limits): { trees: [Tree, ...Tree[]]; bytes: number } {
  const attributeLimit = 4 * limits.textBytes
  let [elements, attributes, attributeSize] = [0, 0, 0]
  const count = () => {
    if (++elements > limits.htmlElements) throw tooLarge(`more than the limit of ${limits.htmlElements} elements`)
  }
  const treeAdapter: typeof defaultTreeAdapter = {
    ...defaultTreeAdapter,
    createElement(name, namespace, list) {
      count()
      attributes += list.length
      for (const { value } of list) attributeSize += value.length + 1
      if (attributeSize > attributeLimit) throw tooLarge(`more than the limit of ${attributeLimit} bytes of attributes`)
      return createElement(name, namespace, list)
    },
    createCommentNode(text) {
      count()
      return defaultTreeAdapter.createCommentNode(text)
    },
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
  const trees = indexTree(source, (markup) => {
    const document = PageParser.parse<DefaultTreeAdapterMap>(markup, { treeAdapter })
    return { nodes: document.childNodes as Node[], quirks: document.mode === html.DOCUMENT_MODE.QUIRKS }
  })
  const names = trees.reduce((sum, { keys, byId }) => sum + 4 + keys.size + byId.size, 0)
  return { trees, bytes: elements * BYTES.element + attributes * BYTES.attribute + 2 * names * BYTES.entry }
}
