import { type Budget, BYTES } from '../budget.ts'
import { type Computed, INITIAL_STYLE } from '../css/cascade.ts'
import type { Container } from '../css/conditions.ts'
import type { Style } from '../css/properties.ts'
import type { Match, Styler, Surroundings } from '../css/styler.ts'
import { attribute, type Element, hasAttribute, isElement, isSvg, isText, type Node, type Tree } from '../tree.ts'
import { Box, type Carrier } from './box.ts'
import {
  type ChildRule,
  childRuleOf,
  foldedDetails,
  foldedOptions,
  generatedText,
  isReplaced,
  labelOf,
  Slots,
} from './content.ts'
import { cutAtEdge } from './edge.ts'
import { textHeight } from './flow.ts'
import type { Layout } from './pieces.ts'
import { Recorder } from './recorder.ts'
import { Drawings, isOuterSvg, isSvgText, viewportOf } from './svg.ts'

/** The tree that nodes come from. For a shadow tree, also its host's children and where those come from. */
interface Source {
  tree: Tree
  drawings: Drawings
  /** The names of the groups of `<details>` in which one is open. */
  openGroups: Set<string>
  slots: Slots | undefined
  outer: Source | undefined
}

/** A list of nodes being read, and what they have from their parent. */
interface Frame extends Surroundings {
  nodes: Node[]
  next: number
  element: Element | undefined
  source: Source
  box: Box
  hiddenBy: Carrier | undefined
  rule: ChildRule | undefined
  firstLine: Style | undefined
  /** The box of the `<svg>` that the nodes are in. */
  drawing: Box | undefined
}

const WINDOW_STYLE: Style = { ...INITIAL_STYLE, display: 'contents' }
const HAS_WORDS = /[\p{L}\p{N}]/u

export const layOut = (tree: Tree, styler: Styler, budget: Budget, isJudged: boolean): Layout =>
  new Walker(styler, budget, new Recorder(budget, isJudged)).walk(tree)

const sourceOf = (tree: Tree, slots?: Slots, outer?: Source): Source => ({
  tree,
  drawings: new Drawings(tree),
  openGroups: new Set(),
  slots,
  outer,
})

/** Goes through the page as it is composed for drawing. It keeps its own stack, since pages nest deeper than calls can. */
class Walker {
  readonly #stack: (Frame | (() => void))[] = []
  readonly #folded = new Set<Node>()
  readonly #styler: Styler
  readonly #budget: Budget
  readonly #out: Recorder

  constructor(styler: Styler, budget: Budget, out: Recorder) {
    this.#styler = styler
    this.#budget = budget
    this.#out = out
  }

  walk(tree: Tree): Layout {
    this.#stack.push(this.#documentFrame(tree, this.#out.viewport))
    for (let top = this.#stack.at(-1); top; top = this.#stack.at(-1)) {
      const node = typeof top === 'function' ? undefined : top.nodes[top.next++]
      if (!node) this.#stack.pop()
      if (typeof top === 'function') top()
      else if (node) this.#visit(node, top)
    }
    return this.#out.finish()
  }

  #documentFrame(tree: Tree, box: Box): Frame {
    return {
      nodes: tree.nodes,
      next: 0,
      element: undefined,
      source: sourceOf(tree),
      tree,
      parent: this.#styler.rootOf(tree),
      container: undefined,
      slottedInto: undefined,
      box,
      hiddenBy: undefined,
      rule: undefined,
      firstLine: undefined,
      drawing: undefined,
    }
  }

  #visit(node: Node, frame: Frame): void {
    const hiddenBy =
      frame.hiddenBy ??
      frame.rule?.(node) ??
      (this.#folded.size > 0 && this.#folded.has(node) ? 'collapsed' : undefined)
    if (isElement(node)) {
      if (hiddenBy) this.#out.skip(node, hiddenBy)
      else this.#enter(node, frame)
    } else if (!hiddenBy && isText(node)) {
      const [style, inDrawing] = [firstLineStyle(node.value, frame), frame.element && isSvgText(frame.element)]
      for (const text of cutAtEdge(node.value, frame.box)) this.#out.addText(text, frame.box, style, inDrawing)
    } else this.#out.addUndrawn(node, hiddenBy, frame.element)
  }

  #enter(element: Element, frame: Frame): void {
    const { source, drawing } = frame
    const inDrawing = drawing && frame.element && isSvg(element) && !isOuterSvg(element)
    // Most drawings are icons, with no text to judge.
    if (inDrawing && (drawing.textLength === 0 || !source.drawings.draws(element, frame.element as Element))) {
      this.#out.skip(element, 'not-rendered')
      return
    }
    const matches = this.#styler.match(element, frame)
    const shared = this.#styler.styleOf(element, matches, frame)
    if (shared.style.display === 'none' || element.content) {
      this.#out.skip(element, reasonFor(element))
      return
    }
    const label = labelOf(element)
    const box = this.#out.open(
      element,
      shared.style,
      frame.box,
      label?.length ?? element.textLength,
      inDrawing ? drawing : undefined,
    )
    if (source.drawings.cutsEverything(box.style)) box.hiddenBy ??= 'clipped'
    if (element.tagName === 'br') {
      box.flow.breakLine(box.style.lineHeight(box.style.fontSize))
      box.flow.clear(box.style.clear)
    }
    if (element.tagName === 'select') for (const option of foldedOptions(element)) this.#folded.add(option)
    if (element.tagName === 'details') {
      const content = this.#styler.pseudoStyleOf('details-content', matches, shared, source.tree)?.style
      for (const child of foldedDetails(element, content, source.openGroups)) this.#folded.add(child)
    }
    if (label) {
      const isHint = label === attribute(element, 'placeholder')
      const hint = isHint ? this.#styler.pseudoStyleOf('placeholder', matches, shared, source.tree) : undefined
      this.#out.addText(label, box, hint?.style)
    }

    const isSvgRoot = element.tagName === 'svg' && isSvg(element)
    if (element.textLength > 0 && isSvgRoot) this.#budget.keep(BYTES.style)
    const inside: Frame = {
      nodes: element.childNodes,
      next: 0,
      element,
      source,
      tree: source.tree,
      parent: shared,
      container: containerOf(box, frame.container),
      slottedInto: undefined,
      box: isSvgRoot ? viewportOf(element, box) : box,
      hiddenBy: label ? 'fallback' : undefined,
      rule: childRuleOf(element, shared.style, box.placement === 'inline'),
      firstLine: this.#styler.pseudoStyleOf('first-line', matches, shared, source.tree)?.style,
      drawing: isSvgRoot && !inDrawing ? box : drawing,
    }
    const generates =
      matches.length > 0 && !isReplaced(element) && !isSvg(element) && box.style.contentVisibility !== 'hidden'
    if (generates && box.style.display === 'list-item') this.#generate('marker', element, matches, shared, inside)
    if (generates) this.#generate('before', element, matches, shared, inside)
    this.#stack.push(() => {
      if (generates) this.#generate('after', element, matches, shared, inside)
      this.#out.close(box, isReplaced(element))
    })
    this.#pushChildren(element, inside)
  }

  /** Stacks what is drawn inside an element, on top of whatever that displaces. */
  #pushChildren(element: Element, inside: Frame): void {
    const { inner } = element
    const { source } = inside
    const assigned = element.tagName === 'slot' ? source.slots?.take(element) : undefined
    if (inner?.host) {
      const slots = new Slots(element)
      this.#stack.push(() => this.#stack.push({ ...inside, nodes: slots.rest(), hiddenBy: 'not-rendered' }))
      this.#stack.push({ ...inside, nodes: inner.nodes, tree: inner, source: sourceOf(inner, slots, source) })
    } else if (inner) {
      const { box } = inside
      const window = new Box(WINDOW_STYLE, box)
      window.anchor = window.fixedAnchor = box
      if (box.width.loose < 16 || box.height < 16) window.hiddenBy ??= 'clipped'
      this.#stack.push({ ...inside, hiddenBy: 'fallback' }, this.#documentFrame(inner, window))
    } else if (assigned && source.outer) {
      const { outer } = source
      this.#stack.push({ ...inside, hiddenBy: 'fallback' })
      this.#stack.push({ ...inside, nodes: assigned, source: outer, tree: outer.tree, slottedInto: source.tree })
    } else if (inside.nodes.length > 0) this.#stack.push(inside)
  }

  #generate(pseudo: string, element: Element, matches: Match[], parent: Computed, frame: Frame): void {
    const style = this.#styler.pseudoStyleOf(pseudo, matches, parent, frame.tree)?.style
    if (!style?.content || style.display === 'none') return
    this.#budget.keep(BYTES.entry)
    const text = generatedText(style.content, element, this.#budget)
    const box = this.#out.open(undefined, style, frame.box, text.length, undefined)
    // Generated text without words is decoration: an icon, a bullet or a separator.
    if (HAS_WORDS.test(text)) this.#out.addText(text, box)
    else if (/\s/.test(text)) this.#out.addText(' ', box)
    this.#out.close(box, false)
  }
}

/** The style of `::first-line`, if all of the text is on that line. */
function firstLineStyle(text: string, { firstLine, box }: Frame): Style | undefined {
  if (!firstLine || !box.flow.isAtStart) return undefined
  return textHeight(text.length, firstLine, box.width.loose) <= firstLine.lineHeight(firstLine.fontSize)
    ? firstLine
    : undefined
}

function reasonFor(element: Element): Carrier {
  if (element.content) return 'template'
  if (element.tagName === 'dialog' || hasAttribute(element, 'popover')) return 'collapsed'
  return hasAttribute(element, 'hidden') ? 'hidden-attribute' : 'display-none'
}

function containerOf({ style, width }: Box, outer: Container | undefined): Container | undefined {
  const isSized = style.containerType.some((type) => type.endsWith('size'))
  if (!isSized && style.containerName.length === 0) return outer
  return { names: style.containerName, width: isSized ? width.loose : undefined, outer, depth: (outer?.depth ?? 0) + 1 }
}
