import type { Rect } from '../css/clips.ts'
import { type Length, parseLength, pixels } from '../css/numbers.ts'
import type { Style } from '../css/properties.ts'
import { anyElement } from '../css/shorthands.ts'
import { parseValues, setOf } from '../css/values.ts'
import { attribute, type Element, hasAttribute, isElement, isSvg, type Tree } from '../tree.ts'
import { applyMatrix } from './appearance.ts'
import { Box } from './box.ts'
import { Flow, textWidth } from './flow.ts'
import { exactly, FAR } from './geometry.ts'

const GROUPS = setOf('svg g a switch')
const INSIDE_TEXT = setOf('tspan textPath a')
const SHAPES = setOf('rect circle ellipse path polygon polyline image use')
const DEFINITIONS = setOf('defs symbol')

export const isOuterSvg = (element: Element): boolean =>
  isSvg(element) && (!element.parent || !isSvg(element.parent) || element.parent.tagName === 'foreignObject')

export const isSvgText = (element: Element): boolean =>
  isSvg(element) &&
  (element.tagName === 'text' ||
    (INSIDE_TEXT.has(element.tagName) &&
      (element.tagName !== 'a' || /^t(?:ext|span)/.test(element.parent?.tagName ?? ''))))

/** Knows which elements of a tree's drawings are drawn, and what their references lead to. */
export class Drawings {
  readonly #tree: Tree
  readonly #empty = new Map<string, boolean | undefined>()
  /** The elements that a `<use>` draws, and the definitions around them. */
  #used: Map<Element, 'itself' | 'inside'> | undefined

  constructor(tree: Tree) {
    this.#tree = tree
  }

  /** Whether an SVG element is drawn, given that its parent is. What `<use>` draws is judged where it is defined. */
  draws(element: Element, parent: Element): boolean {
    const { tagName } = element
    if (!isAvailable(element)) return false
    if (tagName === 'textPath' && !hasAttribute(element, 'path') && !this.#target(attribute(element, 'href')))
      return false
    if (isSvgText(parent)) return INSIDE_TEXT.has(tagName)
    if (parent.tagName === 'switch') return !element.previous || !isAvailable(element.previous)
    this.#used ??= this.#findUsed()
    if (DEFINITIONS.has(tagName) || this.#used.get(parent) === 'inside') return this.#used.has(element)
    const isContent = GROUPS.has(tagName) || SHAPES.has(tagName) || tagName === 'text' || tagName === 'foreignObject'
    return isContent && !SHAPES.has(parent.tagName)
  }

  /** Whether a style's clip path or mask refers to one that lets nothing through. */
  cutsEverything({ clipPath, maskImage }: Style): boolean {
    // A clip path that is missing does nothing, while a mask that is missing hides everything.
    if (typeof clipPath === 'string' && this.#isEmpty(clipPath)) return true
    return maskImage?.picture?.startsWith('#') === true && this.#isEmpty(maskImage.picture) !== false
  }

  #isEmpty(address: string): boolean | undefined {
    if (!this.#empty.has(address)) {
      const target = this.#target(address)
      this.#empty.set(address, target && /^(?:clipPath|mask)$/.test(target.tagName) ? isEmpty(target) : undefined)
    }
    return this.#empty.get(address)
  }

  #target(address: string | undefined): Element | undefined {
    return address?.startsWith('#') ? this.#tree.byId.get(address.slice(1)) : undefined
  }

  #findUsed(): Map<Element, 'itself' | 'inside'> {
    const used = new Map<Element, 'itself' | 'inside'>()
    for (const element of this.#tree.keys.has('use') ? this.#tree.elements : []) {
      const target = element.tagName === 'use' ? this.#target(attribute(element, 'href')) : undefined
      if (target) used.set(target, 'itself')
      const holder = target?.parent
      if (holder && DEFINITIONS.has(holder.tagName) && !used.has(holder)) used.set(holder, 'inside')
    }
    return used
  }
}

const isAvailable = (element: Element): boolean =>
  !hasAttribute(element, 'requiredExtensions') && /(?:^|,)\s?en\b/.test(attribute(element, 'systemLanguage') ?? 'en')

/** A handful of shapes is looked at; more than that are taken to enclose something. */
const isEmpty = ({ childNodes }: Element): boolean =>
  childNodes.length < 8 &&
  childNodes.filter(isElement).every((shape) => {
    const sizes = shape.tagName === 'rect' ? ['width', 'height'] : shape.tagName === 'circle' ? ['r'] : []
    return sizes.some((name) => !(Number.parseFloat(attribute(shape, name) ?? '') > 0))
  })

/** The first length in an attribute. */
function coordinate(element: Element, name: string, style: Style, whole: number): number | undefined {
  const written = attribute(element, name)
  const [value] = written ? parseValues(written.slice(0, 40)) : []
  if (value?.type === 'number' && !value.name) return value.number
  return parseLength(value, { ...anyElement(false), fontSize: style.fontSize })?.(whole)
}

function viewBoxOf(element: Element): [x: number, y: number, width: number, height: number] | undefined {
  const [x = 0, y = 0, width = -1, height = -1] =
    attribute(element, 'viewBox')
      ?.trim()
      .split(/[\s,]+/, 4)
      .map(Number) ?? []
  return width >= 0 && height >= 0 && !Number.isNaN(x + y) ? [x, y, width, height] : undefined
}

/** The style of an outermost `<svg>`, with the size that it has when the page gives none. */
export function withDefaultSize(style: Style, element: Element, room: number): Style {
  const [, , across = 0, down = 0] = viewBoxOf(element) ?? []
  if (!across || !down) return { ...style, width: style.width ?? pixels(300), height: style.height ?? pixels(150) }
  const given = style.height?.(Number.NaN) ?? Number.NaN
  const width: Length = style.width ?? pixels(Number.isNaN(given) ? room : (given * across) / down)
  return { ...style, width, height: pixels(Number.isNaN(given) ? (width(room) * down) / across : given) }
}

/** The box in which the children of an `<svg>` are drawn, scaled by its `viewBox`. */
export function viewportOf(element: Element, box: Box): Box {
  const inner = new Box({ ...box.style, display: 'contents' }, box)
  if (Number.isNaN(inner.height)) inner.height = 150
  const viewBox = viewBoxOf(element)
  if (!viewBox) return inner
  const [x, y, width, height] = viewBox
  const [across, down] = [box.width.loose / width, inner.height / height]
  const fit = attribute(element, 'preserveAspectRatio') ?? ''
  const scale = width && height ? Math[/slice|none/.test(fit) ? 'max' : 'min'](across, down) : 0
  const [dx, dy] = fit ? [0, 0] : [(box.width.loose - width * scale) / 2, (inner.height - height * scale) / 2]
  applyMatrix(inner, [scale, 0, 0, scale, dx - x * scale, dy - y * scale])
  if (fit) inner.view = { ...inner.view, right: FAR, bottom: FAR }
  ;[inner.width, inner.height] = [exactly(width), height]
  return inner
}

/** Places an element inside a drawing. Nothing flows there: each has coordinates, and text moves a pen. */
export function placeInDrawing(box: Box, element: Element): void {
  const { style } = box
  const [width, height] = [box.width.loose, box.height]
  const [x, y] = [coordinate(element, 'x', style, width), coordinate(element, 'y', style, height)]
  if (element.tagName === 'text' || !isSvgText(element)) {
    box.placement = 'out-of-flow'
    box.flow = new Flow(exactly(0), 0)
    box.clipper = undefined
  }
  if (element.tagName === 'svg' || element.tagName === 'foreignObject') {
    const fallback = element.tagName === 'svg' ? 1 : 0
    box.move(exactly(x ?? 0), exactly(y ?? 0))
    box.width = exactly(style.width?.(width) ?? fallback * width)
    box.height = style.height?.(height) ?? fallback * height
    box.flow = new Flow(box.width, 0)
    box.anchor = box.fixedAnchor = box
  } else if (isSvgText(element)) {
    const { flow } = box
    const isStart = element.tagName === 'text'
    const lead =
      textWidth(box.textLength, style) * (style.textAnchor === 'end' ? 1 : style.textAnchor === 'middle' ? 0.5 : 0)
    const penX = x === undefined && !isStart ? undefined : (x ?? 0) - lead
    const penY = y === undefined && !isStart ? flow.y.tight : (y ?? 0) - 0.85 * style.fontSize
    flow.moveTo(penX, penY + (coordinate(element, 'dy', style, height) ?? 0))
    flow.indent += coordinate(element, 'dx', style, width) ?? 0
    const squeeze = (coordinate(element, 'textLength', style, width) ?? 0) / textWidth(box.textLength, style)
    if (squeeze > 0 && squeeze < 0.5) box.scale *= squeeze
    if (element.tagName === 'textPath') flow.moveTo(0, height / 2)
  }
}

/** What a shape paints: a rectangle, or `unknown` for an outline that is not followed. */
export function shapeOf(element: Element, { style, width, height }: Box): Rect | 'unknown' | undefined {
  if (!SHAPES.has(element.tagName)) return undefined
  if (element.tagName !== 'rect') return 'unknown'
  const [left, top] = [coordinate(element, 'x', style, width.loose) ?? 0, coordinate(element, 'y', style, height) ?? 0]
  return { left, top, right: left + (style.width?.(width.loose) ?? 0), bottom: top + (style.height?.(height) ?? 0) }
}
