import { html } from 'parse5'
import { append } from '../../maps.ts'
import type { Budget } from '../budget.ts'
import { isImage } from '../css/effects.ts'
import { pixels } from '../css/numbers.ts'
import type { Style } from '../css/properties.ts'
import { functionOf, setOf, type Value } from '../css/values.ts'
import { attribute, type Element, hasAttribute, isElement, isHtml, isSvg, type Node } from '../tree.ts'
import type { Carrier } from './box.ts'
import { isSvgText } from './svg.ts'

/** Elements that show a picture or a widget of their own, and their children only where that is not supported. */
const REPLACED = setOf('img video audio canvas iframe embed meter progress')
const CONTROLS = setOf('input textarea select button')
const NEVER_DRAWN = setOf('noscript noembed noframes')
const MATH_TOKENS = setOf('mi mn mo ms mtext')
const UNWRITTEN_INPUTS = setOf(
  'hidden password checkbox radio range color file image date time datetime-local month week',
)

export const isReplaced = (element: Element): boolean =>
  isHtml(element) && (REPLACED.has(element.tagName) || (element.tagName === 'object' && !!attribute(element, 'data')))

export const isControl = (element: Element): boolean => CONTROLS.has(element.tagName)

/** Says for each child of a drawn element why it is not drawn. */
export type ChildRule = (child: Node) => Carrier | undefined

const all =
  (carrier: Carrier): ChildRule =>
  () =>
    carrier
const elementsOnly: ChildRule = (child) => (isElement(child) ? undefined : 'not-rendered')

const columnsOnly: ChildRule = (child) => (child.nodeName === 'col' ? undefined : 'not-rendered')
const mathOnly: ChildRule = (child) => (isElement(child) && !isHtml(child) ? undefined : 'not-rendered')

export function childRuleOf(element: Element, style: Style, isInline: boolean): ChildRule | undefined {
  const { tagName } = element
  if (style.contentVisibility === 'hidden' && !isInline && !/^table(?!-cell)/.test(style.display))
    return all('collapsed')
  if (style.display.startsWith('table-column')) return columnsOnly
  if (style.content?.length === 1 && style.content.every(isImage) && isHtml(element)) return all('fallback')
  if (isSvg(element)) return isSvgText(element) || tagName === 'foreignObject' ? undefined : elementsOnly
  if (element.namespaceURI === html.NS.MATHML) return MATH_TOKENS.has(tagName) ? undefined : mathOnly
  if (NEVER_DRAWN.has(tagName) || (isReplaced(element) && !element.inner)) return all('fallback')
  return undefined
}

const showsNothing = ({ display, visibility, contentVisibility, opacity }: Style): boolean =>
  display === 'none' || visibility !== 'visible' || contentVisibility === 'hidden' || opacity === 0

/** The children of a `<details>` that are out of sight. Of those that share a name, only the first stays open. */
export function foldedDetails(details: Element, content: Style | undefined, openGroups: Set<string>): Node[] {
  const name = attribute(details, 'name')
  const isOpen = hasAttribute(details, 'open') && !(name && openGroups.has(name))
  if (isOpen && name) openGroups.add(name)
  if (isOpen && !(content && showsNothing(content))) return []
  const summary = details.childNodes.find((child) => child.nodeName === 'summary')
  return details.childNodes.filter((child) => child !== summary)
}

/** The options of a drop-down list that are out of sight until it is opened. */
export function foldedOptions(select: Element): Set<Node> {
  if (hasAttribute(select, 'multiple') || Number(attribute(select, 'size')) > 1) return new Set()
  const options = select.childNodes
    .flatMap((child) => (isElement(child) && child.tagName === 'optgroup' ? child.childNodes : child))
    .filter((child): child is Element => child.nodeName === 'option')
  const shown =
    options.findLast((option) => hasAttribute(option, 'selected')) ??
    options.find((option) => !hasAttribute(option, 'disabled'))
  return new Set([
    ...select.childNodes.filter((child) => !isElement(child)),
    ...options.filter((option) => option !== shown),
  ])
}

/** The text that a control shows from an attribute, in place of its children. */
export function labelOf(element: Element): string | undefined {
  const { tagName } = element
  if (tagName === 'option') return attribute(element, 'label') || undefined
  if (tagName === 'textarea') return element.childNodes.length > 0 ? undefined : attribute(element, 'placeholder')
  if (tagName !== 'input' || UNWRITTEN_INPUTS.has(attribute(element, 'type')?.toLowerCase() ?? '')) return undefined
  return attribute(element, 'value') || attribute(element, 'placeholder')
}

/** The style of a text field, with the width that a `size` of a few characters gives it. */
export function withFieldWidth(style: Style, input: Element): Style {
  const size = Number.parseInt(attribute(input, 'size') ?? '', 10)
  if (style.width || !(size > 0 && size < 4) || /^(?:submit|button|reset)$/i.test(attribute(input, 'type') ?? ''))
    return style
  return { ...style, width: pixels((0.75 + 0.55 * size) * style.fontSize) }
}

/** The text of `::before` or `::after`. */
export function generatedText(content: Value[], element: Element, budget: Budget): string {
  const texts = content.map((part) => {
    const quoted = part.type === 'string' ? part.text : ''
    const text = functionOf(part) === 'attr' ? (attribute(element, part.children[0]?.name ?? '') ?? '') : quoted
    budget.spend(1 + element.attrs.length + text.length)
    return text
  })
  return texts.join('')
}

/** Hands a shadow host's children to the slots that show them. */
export class Slots {
  readonly #byName = new Map<string | undefined, Node[]>()

  constructor(host: Element) {
    for (const child of host.childNodes) {
      const isSlottable = child.nodeName !== '#comment' && child.nodeName !== 'template'
      const name = isSlottable ? (isElement(child) && attribute(child, 'slot')) || '' : undefined
      append(this.#byName, name, child)
    }
  }

  /** The nodes for a slot. Only the first slot of each name gets any. */
  take(slot: Element): Node[] | undefined {
    const name = attribute(slot, 'name') ?? ''
    const nodes = this.#byName.get(name)
    this.#byName.delete(name)
    return nodes
  }

  /** The nodes that no slot took. */
  rest(): Node[] {
    return [...this.#byName.values()].flat()
  }
}
