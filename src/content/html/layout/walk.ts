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
import { keepsNewlines, textHeight } from './flow.ts'
import { openBox } from './open.ts'
import { boundsOf, END, type Layout, type Painted, type Run, type Space, type Start } from './pieces.ts'
import { settle } from './settling.ts'
import { outOfSight } from './sight.ts'
import { Drawings, isOuterSvg, isSvgText, shapeOf, viewportOf } from './svg.ts'
import { trimsOf } from './trims.ts'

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

const SPACE: Space = { kind: 'space', kept: '' }
const WINDOW_STYLE: Style = { ...INITIAL_STYLE, display: 'contents' }
const HAS_WORDS = /[\p{L}\p{N}]/u

/** A page that is not going to be judged keeps none of its boxes, and all its text that is laid out is in sight. */
export const layOut = (tree: Tree, styler: Styler, budget: Budget, isJudged: boolean): Layout =>
  new Walker(styler, budget, isJudged).walk(tree)

const sourceOf = (tree: Tree, slots?: Slots, outer?: Source): Source => ({
  tree,
  drawings: new Drawings(tree),
  openGroups: new Set(),
  slots,
  outer,
})

/** Goes through the page as it is composed for drawing. It keeps its own stack, since pages nest deeper than calls can. */
class Walker {
  readonly #layout: Layout = { pieces: [], runs: [], painted: [] }
  readonly #stack: (Frame | (() => void))[] = []
  readonly #folded = new Set<Node>()
  readonly #styler: Styler
  readonly #budget: Budget
  readonly #isJudged: boolean
  readonly #viewport = new Box(INITIAL_STYLE, undefined)
  readonly #starts: Start[] = []

  constructor(styler: Styler, budget: Budget, isJudged: boolean) {
    this.#styler = styler
    this.#budget = budget
    this.#isJudged = isJudged
  }

  walk(tree: Tree): Layout {
    this.#stack.push(this.#documentFrame(tree, this.#viewport))
    for (let top = this.#stack.at(-1); top; top = this.#stack.at(-1)) {
      const node = typeof top === 'function' ? undefined : top.nodes[top.next++]
      if (!node) this.#stack.pop()
      if (typeof top === 'function') top()
      else if (node) this.#visit(node, top)
    }
    this.#viewport.endRun = this.#layout.runs.length
    return this.#layout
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
      if (hiddenBy) this.#skip(node, hiddenBy)
      else this.#enter(node, frame)
    } else if (!hiddenBy && isText(node)) {
      const [style, inDrawing] = [firstLineStyle(node.value, frame), frame.element && isSvgText(frame.element)]
      for (const text of cutAtEdge(node.value, frame.box)) this.#addText(text, frame.box, style, inDrawing)
    } else this.#addUndrawn(node, hiddenBy, frame.element)
  }

  #addText(text: string, box: Box, style = box.style, inDrawing = false): void {
    const { flow } = box
    if (!/\S/.test(text)) {
      if (keepsNewlines(style) || /[^ \t\n\f\r]/.test(text)) flow.addText(text, style)
      this.#layout.pieces.push(keepsNewlines(style) ? { kind: 'space', kept: text } : SPACE)
      return
    }

    const bounds = flow.addText(text, style)
    const run: Run = {
      kind: inDrawing ? 'svg-text' : 'text',
      text,
      style,
      box: this.#isJudged ? this.#keep(box.host) : this.#viewport,
      bounds: boundsOf(bounds, box),
      hiddenBy: this.#isJudged ? outOfSight(text, style, box, bounds) : undefined,
      unusual: false,
    }
    this.#budget.keep(BYTES.run)
    this.#layout.pieces.push(run)
    this.#layout.runs.push(run)
  }

  /** Counts the memory of a box that outlives its closing, and of the ancestors that it keeps alive. */
  #keep(box: Box): Box {
    for (let at: Box | undefined = box; at && !at.isKept; at = at.parent) {
      at.isKept = true
      this.#budget.keep(at.placement === 'inline' ? BYTES.inlineBox : BYTES.box)
    }
    return box
  }

  #paint(item: Painted): void {
    if (!this.#isJudged) return
    this.#keep(item.box)
    this.#budget.keep(BYTES.paint)
    this.#layout.painted.push(item)
  }

  /** Reads an element that is not drawn. Nothing inside can undo that, so no style is computed. */
  #skip(outermost: Element, hiddenBy: Carrier): void {
    const { pieces } = this.#layout
    const pending: (Node | typeof END)[] = [outermost]
    const open: Element[] = []
    for (let node = pending.pop(); node; node = pending.pop()) {
      if ('kind' in node) {
        open.pop()
        pieces.push(END)
      } else if (isElement(node)) {
        open.push(node)
        pieces.push({ kind: 'start', element: node, placement: undefined, display: 'none', firstRun: 0, endRun: 0 })
        pending.push(END)
        for (const nodes of [node.content?.childNodes, node.childNodes, node.inner?.nodes]) {
          for (let at = (nodes?.length ?? 0) - 1; at >= 0; at--) pending.push(nodes?.[at] as Node)
        }
      } else this.#addUndrawn(node, hiddenBy, open.at(-1))
    }
  }

  #addUndrawn(node: Node, hiddenBy: Carrier | undefined, parent: Element | undefined): void {
    const { pieces } = this.#layout
    if ('data' in node) pieces.push({ kind: 'undrawn', text: node.data, hiddenBy: 'comment', parent: undefined })
    else if (hiddenBy && isText(node)) pieces.push({ kind: 'undrawn', text: node.value, hiddenBy, parent })
  }

  #enter(element: Element, frame: Frame): void {
    const { source, drawing } = frame
    const inDrawing = drawing && frame.element && isSvg(element) && !isOuterSvg(element)
    // Most drawings are icons, with no text to judge.
    if (inDrawing && (drawing.textLength === 0 || !source.drawings.draws(element, frame.element as Element))) {
      this.#skip(element, 'not-rendered')
      return
    }
    const matches = this.#styler.match(element, frame)
    const shared = this.#styler.styleOf(element, matches, frame)
    if (shared.style.display === 'none' || element.content) {
      this.#skip(element, reasonFor(element))
      return
    }
    const label = labelOf(element)
    const box = this.#open(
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
      this.#addText(label, box, hint?.style)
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
      this.#close(box, isReplaced(element))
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
    const box = this.#open(undefined, style, frame.box, text.length, undefined)
    // Generated text without words is decoration: an icon, a bullet or a separator.
    if (HAS_WORDS.test(text)) this.#addText(text, box)
    else if (/\s/.test(text)) this.#addText(' ', box)
    this.#close(box, false)
  }

  #open(element: Element | undefined, style: Style, parent: Box, textLength: number, drawing: Box | undefined): Box {
    const { pieces, runs } = this.#layout
    const box = openBox(element, style, parent, textLength)
    if (box.style !== style) this.#budget.keep(BYTES.style)
    const { placement } = box
    const firstRun = runs.length
    const start: Start = { kind: 'start', element, placement, display: style.display, firstRun, endRun: firstRun }
    box.firstRun = firstRun
    pieces.push(start)
    this.#starts.push(start)
    const shape = drawing && element && shapeOf(element, box)
    if (shape && style.visibility === 'visible') {
      drawing.hasOverlaps = true
      this.#paint({ box, holder: drawing, shape, trim: undefined })
    } else if (placement !== 'inline') {
      const holder = box.holder ?? parent
      if (box.background) this.#paint({ box, holder, shape: undefined, trim: undefined })
      for (const trim of drawing ? [] : trimsOf(box, element)) {
        holder.hasOverlaps ||= trim.kind === 'shadow' || trim.kind === 'outline'
        this.#paint({ box, holder, shape: undefined, trim })
      }
    }
    return box
  }

  #close(box: Box, isPicture: boolean): void {
    settle(box, isPicture)
    // Its own flow is of no more use, and takes as much memory as the box.
    box.flow = this.#viewport.flow
    box.endRun = (this.#starts.pop() as Start).endRun = this.#layout.runs.length
    this.#layout.pieces.push(END)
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
