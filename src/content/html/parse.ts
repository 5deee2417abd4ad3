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

/**
 * Counts while parsing, since each paragraph reopens every formatting tag that was left open, attributes and all.
 * Comments count as elements: each starts a new piece of text, which takes as much memory.
 */
function counting(limits: Limits): Pick<Adapter, 'createElement' | 'createCommentNode'> {
  const attributeLimit = 4 * limits.textBytes
  let elements = 0
  let attributeSize = 0
  const count = () => {
    if (++elements > limits.htmlElements) throw tooLarge(`more than the limit of ${limits.htmlElements} elements`)
  }
  return {
    createElement(name, namespace, attributes) {
      count()
      for (const { value } of attributes) attributeSize += value.length + 1
      if (attributeSize > attributeLimit) throw tooLarge(`more than the limit of ${attributeLimit} bytes of attributes`)
      return createElement(name, namespace, attributes)
    },
    createCommentNode(text) {
      count()
      return defaultTreeAdapter.createCommentNode(text)
    },
  }
}

/** Parses a page, and the frames that it carries inline, under one count. */
export function parsePage(source: string, limits: Limits): [Tree, ...Tree[]] {
  const treeAdapter: Adapter = {
    ...defaultTreeAdapter,
    ...counting(limits),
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
