import type { Hidden } from '../reading.ts'
import { Carriers, holdsSource } from './carriers.ts'
import { Concealed } from './concealed.ts'
import { isBlockByDefault } from './css/defaults.ts'
import { setOf } from './css/values.ts'
import { keepsNewlines } from './layout/flow.ts'
import type { Layout, Run, Start, Undrawn } from './layout/pieces.ts'
import { isInlineLevel } from './layout/placing.ts'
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
  readonly #open: { start: Start; close: (() => void) | undefined }[] = []
  /** For each run, the number of visible runs before it. */
  readonly #shownBefore: Uint32Array
  /** The runs up to this index have an honest reason to be unreadable, and those up to that one are `aria-hidden`. */
  #excusedEnd = 0
  #ariaHiddenEnd = 0
  #runsWritten = 0

  constructor(layout: Layout, links: Links) {
    this.#layout = layout
    this.#structure = new Structure(this.#markdown, links)
    this.#shownBefore = new Uint32Array(layout.runs.length + 1)
    let [at, shown] = [0, 0]
    for (const run of layout.runs) this.#shownBefore[++at] = run.hiddenBy ? shown : ++shown
  }

  write(): { visible: string; hidden: Hidden[] } {
    for (const piece of this.#layout.pieces) {
      if (piece.kind === 'start') this.#start(piece)
      else if (piece.kind === 'end') this.#end()
      else if (piece.kind === 'undrawn') this.#undrawn(piece)
      else if (piece.kind === 'space') {
        if (piece.kept) this.#markdown.text(piece.kept, true)
        else this.#markdown.space()
        this.#concealed.space()
      } else this.#run(piece)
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

  #start(start: Start): void {
    const { element, placement } = start
    if (element) this.#carriers.addAttributes(element)
    let close: (() => void) | undefined
    if (element?.tagName === 'br') {
      if (placement) this.#markdown.newline()
      this.#concealed.endBlock()
    } else this.#separate(start, element?.tagName === 'tspan' && hasAttribute(element, 'x'))
    if (element && placement) {
      const isCell = element.tagName === 'td' || element.tagName === 'th'
      if (isCell || this.#shows(start)) close = this.#structure.open(element, placement === 'inline')
      if (element.attrs.length > 0) this.#noteRoles(element, start)
    }
    this.#open.push({ start, close })
  }

  #end(): void {
    const open = this.#open.pop()
    open?.close?.()
    if (open) this.#separate(open.start, false)
  }

  #shows({ firstRun, endRun }: Start): boolean {
    return this.#shownBefore[firstRun] !== this.#shownBefore[endRun]
  }

  /** Keeps words apart at an element's edge, as far as the page does. */
  #separate(start: Start, isMoved: boolean): void {
    const { element, placement, display } = start
    if (!placement) {
      if (element && isBlockByDefault(element)) this.#concealed.endBlock()
      return
    }
    const isBlock = !isInlineLevel(display)
    const isApart = placement !== 'inline' && (display === 'inline' || SET_APART.has(element?.tagName ?? ''))
    if (isBlock) this.#concealed.endBlock()
    else if (isApart || isMoved) this.#concealed.space()
    else return
    if (placement !== 'block' && !this.#shows(start)) return
    if (isBlock) this.#markdown.break(isParagraph(element) ? 2 : 1)
    else this.#markdown.space()
  }

  #noteRoles(element: Element, { firstRun, endRun }: Start): void {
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
