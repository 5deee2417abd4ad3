import type { Hidden } from '../reading.ts'
import { Carriers, holdsSource } from './carriers.ts'
import { Concealed } from './concealed.ts'
import { isBlockByDefault } from './css/defaults.ts'
import { setOf } from './css/values.ts'
import type { Box, Run } from './layout/box.ts'
import { keepsNewlines } from './layout/flow.ts'
import { isInlineLevel } from './layout/placing.ts'
import type { Edge, Layout, Undrawn } from './layout/walk.ts'
import type { Links } from './links.ts'
import { Markdown } from './markdown.ts'
import { collapse, isProse } from './prose.ts'
import { isParagraph, Structure } from './structure.ts'
import { attribute, type Element, hasAttribute } from './tree.ts'

/** Hidden text that leaves a gap where it stands. */
const LEAVES_A_GAP = setOf('low-contrast opacity visibility-hidden')
const SET_APART = setOf('input textarea select button')

/** Icon links hide their labels with a font size of zero, and a row of them must not add up to a sentence. */
const isIconLabel = ({ tagName, textLength }: Element): boolean =>
  (tagName === 'a' || tagName === 'button') && textLength <= 24

/** The line that a newsletter writes for the inbox's list. */
const isPreviewLine = ({ keys, textLength }: Element): boolean =>
  textLength <= 300 && keys.some((key) => /pre-?(?:header|view)/.test(key))

/** Writes a judged page out as the Markdown that a person sees, and the rest. */
export function writeOut(layout: Layout, links: Links): { visible: string; hidden: Hidden[] } {
  return new Writer(layout, links).write()
}

class Writer {
  readonly #layout: Layout
  readonly #markdown = new Markdown()
  readonly #concealed = new Concealed()
  readonly #carriers = new Carriers()
  readonly #structure: Structure
  readonly #closers: ((() => void) | undefined)[] = []
  /** For each run, the number of visible runs before it. */
  readonly #shownBefore = [0]
  /** The runs up to this index have an honest reason to be unreadable, and those up to that one are `aria-hidden`. */
  #excusedEnd = 0
  #ariaHiddenEnd = 0
  #runsWritten = 0

  constructor(layout: Layout, links: Links) {
    this.#layout = layout
    this.#structure = new Structure(this.#markdown, links)
    let shown = 0
    for (const run of layout.runs) this.#shownBefore.push(run.hiddenBy ? shown : ++shown)
  }

  write(): { visible: string; hidden: Hidden[] } {
    for (const piece of this.#layout.pieces) {
      if (piece.kind === 'text') this.#run(piece)
      else if (piece.kind === 'undrawn') this.#undrawn(piece)
      else if (piece.kind === 'space') {
        if (piece.kept) this.#markdown.text(piece.kept, true)
        else this.#markdown.space()
        this.#concealed.space()
      } else if (piece.kind === 'start') this.#start(piece)
      else this.#end(piece)
    }
    const visible = this.#markdown.finish()
    // The fence has a size, so what a person could open comes before what only a program reads.
    return { visible, hidden: [...this.#concealed.list(), ...this.#carriers.list(visible)] }
  }

  #run({ text, style, hiddenBy, unusual }: Run): void {
    const isExcused = this.#runsWritten++ < this.#excusedEnd
    if (hiddenBy) {
      this.#concealed.add(text, hiddenBy, unusual && !isExcused)
      if (LEAVES_A_GAP.has(hiddenBy)) this.#markdown.space()
    } else {
      this.#markdown.text(text, keepsNewlines(style))
      this.#concealed.interrupt()
    }
  }

  #undrawn({ text, hiddenBy, parent }: Undrawn): void {
    if (hiddenBy === 'comment') this.#carriers.addComment(text)
    else if (holdsSource(parent)) this.#carriers.addSource(parent, text)
    else if (/^\s*(?:\[\s*)?\{\s*"/.test(text)) this.#carriers.addCode(hiddenBy, text)
    else this.#concealed.add(text, hiddenBy, false)
  }

  #start(edge: Edge): void {
    const { element, box } = edge
    if (element) this.#carriers.addAttributes(element)
    let close: (() => void) | undefined
    if (element?.tagName === 'br') {
      if (box) this.#markdown.newline()
      this.#concealed.endBlock()
    } else this.#separate(edge)
    if (element && box) {
      const isCell = element.tagName === 'td' || element.tagName === 'th'
      if (isCell || this.#shows(box)) close = this.#structure.open(element, box.placement === 'inline')
      if (element.attrs.length > 0) this.#noteRoles(element, box)
    }
    this.#closers.push(close)
  }

  #end(edge: Edge): void {
    this.#closers.pop()?.()
    this.#separate(edge)
  }

  #shows({ firstRun, endRun }: Box): boolean {
    return this.#shownBefore[firstRun] !== this.#shownBefore[endRun]
  }

  /** Keeps words apart at an element's edge, as far as the page does. */
  #separate({ element, box, kind }: Edge): void {
    if (!box) {
      if (element && isBlockByDefault(element)) this.#concealed.endBlock()
      return
    }
    const isBlock = !isInlineLevel(box.style)
    const isMoved = element?.tagName === 'tspan' && kind === 'start' && hasAttribute(element, 'x')
    const isApart =
      box.placement !== 'inline' && (box.style.display === 'inline' || SET_APART.has(element?.tagName ?? ''))
    if (isBlock) this.#concealed.endBlock()
    else if (isApart || isMoved) this.#concealed.space()
    else return
    if (box.placement !== 'block' && !this.#shows(box)) return
    if (isBlock) this.#markdown.break(isParagraph(element) ? 2 : 1)
    else this.#markdown.space()
  }

  #noteRoles(element: Element, box: Box): void {
    const { firstRun, endRun } = box
    if (isIconLabel(element) || (firstRun === 0 && isPreviewLine(element)))
      this.#excusedEnd = Math.max(this.#excusedEnd, endRun)
    // This is drawn, so it stays in the content. But a person who listens to the page does not get it.
    if (firstRun >= this.#ariaHiddenEnd && attribute(element, 'aria-hidden')?.toLowerCase() === 'true') {
      this.#ariaHiddenEnd = endRun
      const runs = this.#layout.runs.slice(firstRun, endRun)
      const text = collapse(runs.map((run) => (run.hiddenBy ? '' : run.text)).join('')).trim()
      if (isProse(text)) this.#carriers.addProse('aria-hidden', text)
    }
  }
}
