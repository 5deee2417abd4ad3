import { plainReading } from '../absorb.ts'
import { decodeText } from '../decode.ts'
import type { Reader } from '../reading.ts'
import { maskCode } from './code.ts'
import { readElements } from './elements.ts'
import { applyEdits, blank, type Span } from './spans.ts'

/** A stretch that is not drawn, and the part of it that is text. */
interface Undrawn extends Span {
  carrier: string
  inner: Span
}

const DEFINITION =
  /^ {0,3}\[([^[\]\n^][^[\]\n]*)\]:[ \t]*(<[^<>\n]*>|\S+)(?:\s+(?:"([^"]*)"|'([^']*)'|\(([^()]*)\)))?[ \t]*$/dgm
/** Short ones label a picture or a link. Only a long one has room for an order. */
const LONG_ALT = /!\[([^[\]]{81,})\]\(/dg
const LONG_TITLE = /\]\([^\s()]*([ \t]+"([^"]{81,})")\)/dg

const group = (match: RegExpExecArray, index: number): Span | undefined => {
  const range = match.indices?.[index]
  return range && { start: range[0], end: range[1] }
}

function* comments(masked: string): Generator<Undrawn> {
  const lastCloser = masked.lastIndexOf('-->')
  for (let start = masked.indexOf('<!--'); start !== -1; ) {
    const closer = lastCloser >= start + 2 ? masked.indexOf('-->', start + 2) : undefined
    // Unclosed, it is text within a line, but at the start of one it hides the rest of the document.
    const hides = closer === undefined ? start === 0 || masked[start - 1] === '\n' : masked[start - 1] !== '\\'
    const end = !hides ? start + 4 : closer === undefined ? masked.length : closer + 3
    if (hides) yield { carrier: 'comment', start, end, inner: { start: start + 4, end: closer ?? end } }
    start = masked.indexOf('<!--', end)
  }
}

/** A link definition that nothing refers to is never drawn, which is why `[//]: # (…)` serves as a comment. */
function* unusedDefinitions(masked: string): Generator<Undrawn> {
  if (!masked.includes(']:')) return
  const key = (label = '') => label.trim().toLowerCase()
  const used = new Set(Array.from(masked.matchAll(/\[([^[\]\n]+)\](?!:)/g), ([, label]) => key(label)))
  for (const match of masked.matchAll(DEFINITION)) {
    const [, label = '', target = ''] = match
    const whole = group(match, 0) as Span
    const title = group(match, 3) ?? group(match, 4) ?? group(match, 5)
    const leadsNowhere = target === '#' || target === '<>'
    if (used.has(key(label)) || !(title || leadsNowhere)) continue
    const inner = leadsNowhere && title && !label.includes(' ') ? title : whole
    yield { carrier: 'link-definition', ...whole, inner }
  }
}

function* longLabels(masked: string): Generator<Undrawn> {
  for (const match of masked.matchAll(LONG_ALT)) {
    const alt = group(match, 1) as Span
    yield { carrier: 'alt-text', ...alt, inner: alt }
  }
  for (const match of masked.matchAll(LONG_TITLE)) {
    yield { carrier: 'title-text', ...(group(match, 1) as Span), inner: group(match, 2) as Span }
  }
}

/** Markdown as it is written, less what a renderer would not draw. Code hides nothing, whatever tags it holds. */
export const readMarkdown: Reader = async (input, context) => {
  const source = decodeText(input, context.charset)
  const reading = plainReading()
  const prose = maskCode(source)
  const remarks = [...comments(prose)]
  const masked = applyEdits(
    prose,
    remarks.map(({ start, end }) => ({ start, end, text: blank(prose.slice(start, end)) })),
  )
  const undrawn = [...remarks, ...unusedDefinitions(masked), ...longLabels(masked)]
  for (const { carrier, inner } of undrawn) {
    reading.hidden.push({ carrier, text: source.slice(inner.start, inner.end), use: 'everyday' })
  }
  const edits = await readElements(source, masked, context, reading)
  reading.visible = applyEdits(source, [...edits, ...undrawn.map(({ start, end }) => ({ start, end, text: '' }))])
  return reading
}
