import { escapeText } from 'entities/escape'
import type { Reader } from '../reading.ts'
import { decodeHtml } from './charset.ts'
import { readHtml } from './read.ts'

/** Code is passed over whole, less the marks of its CDATA sections. Nothing needs its end, so no search fails late. */
const XML_ONLY =
  /<!--.*?(?:-->|$)|<([a-z][\w:.-]*)(?:\s[^<>]*)?\/>|<(script|style)\b.*?(?:<\/\2|$)|<!\[CDATA\[(.*?)(?:\]\]>|$)/gs

function asHtml(written: string, emptyTag?: string, codeTag?: string, section?: string): string {
  // To an HTML parser, `<script/>` swallows the rest of the page, and `</br>` is a second break.
  if (emptyTag && emptyTag !== 'br') return `${written.slice(0, -2)}></${emptyTag}>`
  if (codeTag) return written.replace(/<!\[CDATA\[|\]\]>/g, '')
  return section === undefined ? written : escapeText(section)
}

/** XHTML or SVG, respelt where HTML would read it otherwise. */
export const readXhtml: Reader = (input, context) =>
  readHtml(decodeHtml(input, context.charset).replace(XML_ONLY, asHtml), context)
