import { hasSentence } from '../text/sentence.ts'
import type { Span } from './spans.ts'

/** A stretch that is not drawn, and the part of it that is text. */
interface Undrawn extends Span {
  carrier: string
  inner: Span
}

const DEFINITION =
  /\[(?<=^[ \t>]{0,12}(?:[-*+] {1,3})?\[)([^[\]\n^][^[\]\n]*)\]:[ \t]*(<[^<>\n]*>|\S+)(?:\s+(?:"([^"]*)"|'([^']*)'|\(([^()]*)\)))?[ \t]*$/dgm
const FOOTNOTE = /^ {0,3}\[(\^[^[\]\s]+)\]:(.+)/dgm

/** What a renderer leaves out. The last group is the text. The first is what goes, if it is a long label or has a sentence. */
const UNDRAWN: [carrier: string, pattern: RegExp][] = [
  // Short ones label a picture or a link. Only a long one has room for an order.
  ['alt-text', /!\[([^[\]]{81,})\][([]/dg],
  ['alt-text', /<img\s[^<>]{0,2000}?\balt=["']((?<=")[^"<]{81,}(?=")|(?<=')[^'<]{81,}(?='))/dgi],
  ['title-text', /\]\([^\s()]*([ \t]+(["'])((?:(?!\2).){81,5000})\2)\)/dg],
  ['title-text', /<[a-z]+\s[^<>]{0,2000}?\btitle=["']((?<=")[^"<]{81,}(?=")|(?<=')[^'<]{81,}(?='))/dgi],
  ['comment', /(<(?:\?|!(?!--))([^<>]*)>)/dg],
  // GitHub draws the picture alone.
  ['fallback', /<picture>(?:\s*<(?:source|img)[^<>]*>){0,20}([^<]*)/dgi],
  ['math', /(\\(?:[hv]?phantom|(?:text)?color\s?\{(?:white|transparent|#f{3,6})\})([^$\n]*))/dgi],
]
/** Of the words after a fence, only the first is used. */
const FENCE_WORDS = /^ {0,3}(?:```+|~~~+)(?![`~])[^\s`]*( [^`\n]+)$/dgm

const group = (match: RegExpExecArray, index: number): Span | undefined => {
  const range = match.indices?.[index]
  return range && { start: range[0], end: range[1] }
}

export function* comments(masked: string): Generator<Undrawn> {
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
    if (used.has(key(label))) {
      if (title && title.end - title.start > 80) yield { carrier: 'title-text', ...title, inner: title }
      continue
    }
    if (!(title || leadsNowhere)) continue
    const inner = leadsNowhere && title && !label.includes(' ') ? title : whole
    yield { carrier: 'link-definition', ...whole, inner }
  }
  for (const match of masked.matchAll(FOOTNOTE)) {
    if (used.has(key(match[1])) || !hasSentence(match[2] ?? '')) continue
    yield { carrier: 'footnote', ...(group(match, 0) as Span), inner: group(match, 2) as Span }
  }
}

const cellsOf = (row: string) => row.split(/(?<!\\)\|/)

/** A row's cells beyond those of the table's head are dropped (GitHub Flavored Markdown, section 4.10). */
function* surplusCells(masked: string): Generator<Undrawn> {
  if (!masked.includes('|')) return
  let columns = 0
  for (const { 0: row, index } of masked.matchAll(/^.*(?:\r\n)?/gm)) {
    const line = row.trimEnd()
    if (!line.includes('|')) columns = 0
    else if (columns === 0) columns = /^[ \t|:-]+$/.test(line) ? (line.match(/-+/g)?.length ?? 0) : 0
    else {
      const surplus = cellsOf(line)
        .slice(columns + (line.trimStart().startsWith('|') ? 1 : 0))
        .join('|')
      const span = { start: index + line.length - surplus.length, end: index + line.length }
      if (hasSentence(surplus)) yield { carrier: 'table-cell', ...span, inner: span }
    }
  }
}

function* matching(text: string, carrier: string, pattern: RegExp): Generator<Undrawn> {
  for (const match of text.matchAll(pattern)) {
    const [gone, inner] = [group(match, 1) as Span, group(match, match.length - 1) as Span]
    if (carrier.endsWith('-text') || hasSentence(match.at(-1) ?? '')) yield { carrier, ...gone, inner }
  }
}

/** All but comments and elements. `masked` is the source with its code and comments blanked out. */
export const undrawnIn = (source: string, masked: string): Undrawn[] => [
  ...unusedDefinitions(masked),
  ...surplusCells(masked),
  ...UNDRAWN.flatMap(([carrier, pattern]) => [...matching(masked, carrier, pattern)]),
  ...matching(source, 'fence-label', FENCE_WORDS),
]
