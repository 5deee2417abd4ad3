import type { Reader } from '../reading.ts'
import { Budget, TooComplex } from './budget.ts'
import { decodeHtml } from './charset.ts'
import { type Sheet, SheetLoader } from './css/sources.ts'
import { Styler } from './css/styler.ts'
import { judge } from './layout/judge.ts'
import type { Layout } from './layout/pieces.ts'
import { layOut } from './layout/walk.ts'
import { baseOf, Links } from './links.ts'
import { parsePage } from './parse.ts'
import type { Tree } from './tree.ts'
import { writeOut } from './write.ts'

/** The steps of work that styles may take: a fixed allowance, and so many for each character of page and sheets. */
const FREE_STEPS = 4_000_000
const STEPS_PER_CHARACTER = 6
/** The memory that a page may take: a fixed allowance, and so much for each element that the limits allow. */
const FREE_BYTES = 1_000_000
const BYTES_PER_ELEMENT = 940

const TOO_COMPLEX = 'The styles of the page are too complex to apply in full, so hidden text may be shown as visible.'
const TOO_MANY_SHEETS = 'Not all style sheets of the page were loaded, so hidden text may be shown as visible.'

/** Splits a page or a fragment into the Markdown that a person sees and the text that they do not. */
export const readHtml: Reader = async (input, context) => {
  const source = decodeHtml(input, context.charset)
  const { trees, bytes } = parsePage(source, context.limits)
  const [page] = trees
  const base = baseOf(page, context.source)
  const loader = new SheetLoader(context)
  const sheets = await loader.sheetsOf(trees, base).catch(unlessTooComplex)
  const steps = FREE_STEPS + STEPS_PER_CHARACTER * (source.length + loader.loadedSize)
  const budget = () => new Budget(steps, FREE_BYTES + BYTES_PER_ELEMENT * context.limits.htmlElements - bytes)

  const full = sheets && tryToDraw(page, sheets, budget())
  const layout = full ?? tryToDraw(page, new Map(), budget()) ?? drawPlain(page)
  const links = new Links(base, source.length)
  return {
    ...writeOut(layout, links),
    unread: [...(full ? [] : [TOO_COMPLEX]), ...(loader.skipped ? [TOO_MANY_SHEETS] : [])],
    links: [...links.found],
  }
}

function unlessTooComplex(error: unknown): undefined {
  // Nested rules can chain selectors more deeply than calls can go, which the engine reports as a RangeError.
  if (error instanceof TooComplex || error instanceof RangeError) return undefined
  throw error
}

function tryToDraw(page: Tree, sheets: ReadonlyMap<Tree, Sheet[]>, budget: Budget): Layout | undefined {
  try {
    const layout = layOut(page, new Styler(sheets, budget), budget, true)
    judge(layout, budget)
    return layout
  } catch (error) {
    return unlessTooComplex(error)
  }
}

/** The last resort: the browser's own styles alone, which take a bounded time and memory for each element. */
function drawPlain(page: Tree): Layout {
  const budget = new Budget()
  return layOut(page, new Styler(undefined, budget), budget, false)
}
