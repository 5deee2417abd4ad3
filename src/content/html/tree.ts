import { type DefaultTreeAdapterTypes as Dom, html, type Token } from 'parse5'
import { entryOf } from '../maps.ts'

export type Node = Element | Dom.TextNode | Dom.CommentNode | Dom.DocumentType

/** A parsed element, with what selectors and layout would otherwise have to search for. */
export interface Element extends Dom.Element {
  childNodes: Node[]
  /** What a `<template>` holds. */
  content: { childNodes: Node[] } | undefined
  /** What is drawn in place of the children: a shadow tree, or a frame's document. */
  inner: Tree | undefined
  parent: Element | undefined
  previous: Element | undefined
  next: Element | undefined
  /** The place in document order of this element, and of its last descendant. */
  order: number
  lastOrder: number
  /** Its name, `#id` and each `.class`, in lower case. Rules are filed under these. */
  keys: readonly string[]
  /** Characters of text inside it. */
  textLength: number
}

/** A set of elements that style sheets apply to: the page, a frame, or a shadow tree. */
export interface Tree {
  nodes: Node[]
  elements: Element[]
  keys: Set<string>
  byId: Map<string, Element>
  quirks: boolean
  /** For a shadow tree, the element that it is attached to. */
  host: Element | undefined
}

type Parsed = Pick<Tree, 'nodes' | 'quirks'>

const MAX_FRAME_DEPTH = 3
const SHADOW_HOST = /^(?:article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$|-/
const NO_KEYS: readonly string[] = []

export const createElement = (tagName: string, namespaceURI: html.NS, attrs: Token.Attribute[]): Element => ({
  nodeName: tagName,
  tagName,
  attrs,
  namespaceURI,
  childNodes: [],
  parentNode: null,
  content: undefined,
  inner: undefined,
  parent: undefined,
  previous: undefined,
  next: undefined,
  order: 0,
  lastOrder: 0,
  keys: NO_KEYS,
  textLength: 0,
})

export const isElement = (node: Node): node is Element => 'tagName' in node
export const isText = (node: Node): node is Dom.TextNode => node.nodeName === '#text'
export const isHtml = (element: Element): boolean => element.namespaceURI === html.NS.HTML
export const isSvg = (element: Element): boolean => element.namespaceURI === html.NS.SVG

export function attribute(element: Element, name: string): string | undefined {
  for (const candidate of element.attrs) if (candidate.name === name) return candidate.value
  return undefined
}

export const hasAttribute = (element: Element, name: string): boolean => attribute(element, name) !== undefined

export const wordsOf = (list: string | undefined): string[] => list?.match(/[^ \t\n\f\r]+/g) ?? []

/** The text of an element's own children, as `<style>` and `<option>` use it. */
export const ownText = (element: Element): string =>
  element.childNodes.reduce((text, node) => (isText(node) ? text + node.value : text), '')

/** Whether `element` is `ancestor` or lies inside it. Both are in one tree. */
export const contains = (ancestor: Element, element: Element): boolean =>
  ancestor.order <= element.order && element.order <= ancestor.lastOrder

/** The page's tree, followed by those of its frames and shadow roots. */
export function indexTree(source: string, parse: (markup: string) => Parsed): [Tree, ...Tree[]] {
  const page = index(parse(source), undefined)
  const found = [{ tree: page, depth: 0 }]
  for (const { tree, depth } of found) {
    for (const element of tree.elements) {
      const markup = element.tagName === 'iframe' && depth < MAX_FRAME_DEPTH && attribute(element, 'srcdoc')
      const shadow = element.parent && isShadowRoot(element, element.parent) && element.content
      if (markup) {
        element.inner = index({ ...parse(markup), quirks: false }, undefined)
        found.push({ tree: element.inner, depth: depth + 1 })
      } else if (shadow && element.parent) {
        element.parent.inner = index({ nodes: shadow.childNodes, quirks: tree.quirks }, element.parent)
        element.content = undefined
        // The template leaves the page, so selectors do not count it among the siblings.
        if (element.previous) element.previous.next = element.next
        if (element.next) element.next.previous = element.previous
        found.push({ tree: element.parent.inner, depth })
      }
    }
  }
  return [page, ...found.slice(1).map(({ tree }) => tree)]
}

const isShadowRoot = (template: Element, host: Element): boolean =>
  template.tagName === 'template' &&
  !host.inner &&
  SHADOW_HOST.test(host.tagName) &&
  /^(?:open|closed)$/i.test(attribute(template, 'shadowrootmode') ?? '')

function index({ nodes, quirks }: Parsed, host: Element | undefined): Tree {
  const tree: Tree = { nodes, quirks, host, elements: [], keys: new Set(), byId: new Map() }
  const keysOfClass = new Map<string, Map<string, string[]>>()
  const pending: Element[] = []
  adopt(nodes, undefined, pending)
  for (let element = pending.pop(); element; element = pending.pop()) {
    element.order = element.lastOrder = tree.elements.push(element) - 1
    element.keys = register(element, tree, keysOfClass)
    if (element.childNodes.length > 1) element.childNodes = element.childNodes.slice()
    adopt(element.childNodes, element, pending)
  }
  for (const { parent, lastOrder, textLength } of tree.elements.toReversed()) {
    if (!parent) continue
    parent.lastOrder = Math.max(parent.lastOrder, lastOrder)
    parent.textLength += textLength
  }
  return tree
}

/** Links the elements among `nodes` to their parent and each other, and stacks them with the first on top. */
function adopt(nodes: Node[], parent: Element | undefined, pending: Element[]): void {
  const holdsCode = parent?.tagName === 'script' || parent?.tagName === 'style'
  let next: Element | undefined
  for (let at = nodes.length - 1; at >= 0; at--) {
    const node = nodes[at] as Node
    if (isElement(node)) {
      node.parent = parent
      node.next = next
      if (next) next.previous = node
      next = node
      pending.push(node)
    } else if (parent && !holdsCode && isText(node)) parent.textLength += node.value.trim().length
  }
}

/** `known` has the keys by name and then by class attribute, since most elements of a page repeat both. */
function register(element: Element, tree: Tree, known: Map<string, Map<string, string[]>>): readonly string[] {
  const { tagName } = element
  const classes = attribute(element, 'class') ?? ''
  const byClasses = entryOf(known, tagName, () => new Map<string, string[]>())
  const keys = entryOf(byClasses, classes, () => {
    const found = [tagName.toLowerCase(), ...new Set(wordsOf(classes.toLowerCase()))].map((name, at) =>
      at > 0 ? `.${name}` : name,
    )
    for (const key of found) tree.keys.add(key)
    return found
  })
  const id = attribute(element, 'id')
  if (!id) return keys
  if (!tree.byId.has(id)) tree.byId.set(id, element)
  const key = `#${id.toLowerCase()}`
  tree.keys.add(key)
  return keys.concat(key)
}
