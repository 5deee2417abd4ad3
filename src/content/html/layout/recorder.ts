import { type Budget, BYTES } from '../budget.ts'
import { INITIAL_STYLE } from '../css/cascade.ts'
import type { Style } from '../css/properties.ts'
import { type Element, isElement, isText, type Node } from '../tree.ts'
import { Box, type Carrier } from './box.ts'
import { keepsNewlines } from './flow.ts'
import { openBox } from './open.ts'
import { boundsOf, END, type Layout, type Painted, type Run, type Space, type Start } from './pieces.ts'
import { settle } from './settling.ts'
import { outOfSight } from './sight.ts'
import { shapeOf } from './svg.ts'
import { trimsOf } from './trims.ts'

const SPACE: Space = { kind: 'space', kept: '' }

/** Lays out boxes and text as they come, and keeps no more of them than judging and writing the page will need. */
export class Recorder {
  readonly viewport = new Box(INITIAL_STYLE, undefined)
  readonly #layout: Layout = { pieces: [], runs: [], painted: [] }
  readonly #starts: Start[] = []
  readonly #budget: Budget
  readonly #isJudged: boolean

  /** A page that is not going to be judged keeps none of its boxes, and all its text that is laid out is in sight. */
  constructor(budget: Budget, isJudged: boolean) {
    this.#budget = budget
    this.#isJudged = isJudged
  }

  finish(): Layout {
    this.viewport.endRun = this.#layout.runs.length
    return this.#layout
  }

  open(element: Element | undefined, style: Style, parent: Box, textLength: number, drawing: Box | undefined): Box {
    const { pieces, runs } = this.#layout
    const box = openBox(element, style, parent, textLength)
    if (box.style !== style || box.shownWidth) this.#budget.keep(BYTES.style)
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

  close(box: Box, isPicture: boolean): void {
    settle(box, isPicture)
    // Its own flow is of no more use, and takes as much memory as the box.
    box.flow = this.viewport.flow
    box.endRun = (this.#starts.pop() as Start).endRun = this.#layout.runs.length
    this.#layout.pieces.push(END)
  }

  addText(text: string, box: Box, style = box.style, inDrawing = false): void {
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
      box: this.#isJudged ? this.#keep(box.host) : this.viewport,
      bounds: boundsOf(bounds, box),
      hiddenBy: this.#isJudged ? outOfSight(text, style, box, bounds) : undefined,
      unusual: false,
    }
    this.#budget.keep(BYTES.run)
    this.#layout.pieces.push(run)
    this.#layout.runs.push(run)
  }

  /** Reads an element that is not drawn. Nothing inside can undo that, so no style is computed. */
  skip(outermost: Element, hiddenBy: Carrier): void {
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
      } else this.addUndrawn(node, hiddenBy, open.at(-1))
    }
  }

  addUndrawn(node: Node, hiddenBy: Carrier | undefined, parent: Element | undefined): void {
    const { pieces } = this.#layout
    if ('data' in node) pieces.push({ kind: 'undrawn', text: node.data, hiddenBy: 'comment', parent: undefined })
    else if (hiddenBy && isText(node)) pieces.push({ kind: 'undrawn', text: node.value, hiddenBy, parent })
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
}
