import type { Format } from './format.ts'
import { isJson } from './json.ts'

const PAGE = /^\s*(?:<\?xml[^<>]*>\s*)?<(?:!doctype\s+html|html|head|body)[\s>]/i
const ELEMENT =
  /^\s*<(?:div|p|span|table|section|article|main|header|nav|center|font|h[1-6]|[uo]l|a|b|img|meta|style|blockquote)[\s>]/i
/** What Markdown, or prose with some HTML in it, needs in order to hide anything. In quotes, it is only named. */
const CONCEALING =
  /(?<!["'`])<(?:!--|(?:script|style|template)[\s>]|[a-z][^<>]*\s(?:(?:style|color)\s*=|(?:aria-)?hidden\b))|^ {0,3}\[[^[\]\n]+\]:/im
/** What else can keep words from a reader of HTML. */
const ATTRIBUTE_TEXT = /\s(?:alt|title|content|class|data-[\w-]+)=|&#/i
const MARKDOWN_LINE = /^(?:#{1,6} \S|```|~~~)|\]\([^\s()]+\)/m

/** Starts of lines that prose does not have. */
const CODE_LINES = [
  /#!\/|#include\b|<\?(?:php|xml)|<%|\{%|<template>|<script (?:setup|lang)\b/,
  /(?:import|package|using) [\w{*"'(].*(?:[;"'({]|\.\w+)\r?$|from [\w.]+ import /,
  /(?:(?:export|pub|async|public|private|static) )*(?:const|let|var|def|fn|func|function|class) [\w$]+ ?[=(:{<]/,
  /return [<("'`]|(?:if|for|while) \(.*\{\r?$|(?:echo|printf) ["']/,
  /[\w$.[\]]+ [+:]?= [rfb]?["'`<(/]|[\w$.]+\(["'`/].*\);?\r?$/,
  // A line of `grep -n`.
  /[\w./-]+:\d+:/,
]
const CODE_LINE = new RegExp(`^[ \\t]*(?:\\d+[\\t→:|] *)?(?:${CODE_LINES.map(({ source }) => source).join('|')})`, 'm')
const JSX = /\s(?:className=|\w+=\{)/
const DIFF = /^(?:diff --git |@@ -\d+(?:,\d+)? \+\d)/m

const HEADER_BLOCK = /^(?:From .*\r?\n)?(?:[!-9;-~]+:.*\r?\n(?:[ \t].*\r?\n)*){2,200}\r?\n/
const HEAD_CHARS = 65_536

/** A tool that lays a mail out under `From:` and `Subject:` has decoded it already. Only MIME headers show a raw one. */
function isRawMail(text: string): boolean {
  const headers = (/^[\w-]+[: ]/.test(text) && HEADER_BLOCK.exec(text.slice(0, HEAD_CHARS))?.[0]) || ''
  return /^from:/im.test(headers) && /^(?:mime-version|content-type|content-transfer-encoding):/im.test(headers)
}

function afterComments(text: string): string {
  let rest = text
  while (/^\s*<!--/.test(rest) && rest.includes('-->')) rest = rest.slice(rest.indexOf('-->') + 3)
  return rest
}

/** Code after a fence has opened is a sample in a Markdown document, so only what comes before one counts. */
function isSourceCode(text: string): boolean {
  const head = text.split(/^ {0,3}(?:```|~~~)/m, 1)[0] as string
  return DIFF.test(head) || CODE_LINE.test(head) || JSX.test(head)
}

/** Where a whole page begins, at the start of a line or after a label such as `Body:`. */
export const pageStart = (text: string): number => text.search(/(?<=^|: )<(?:!doctype\s+html|html|body)[\s>]/im)

function quotesPage(text: string): boolean {
  const start = pageStart(text)
  const above = text.slice(0, Math.max(0, start))
  return start > 0 && /<\/(?:body|html)>/i.test(text) && !/```|~~~/.test(above) && !isSourceCode(above)
}

/**
 * The format of a string that came with no type. Only a page, or a text that is markup from end to end, is read as
 * HTML. Prose with some HTML in it is read as Markdown, which moves what is hidden to the fence and changes nothing
 * else. A wrong guess of `text` leaves everything in view, where it is examined like the rest.
 */
export function guessFormat(text: string): Format {
  if (/^\s*[[{]/.test(text) && /[\]}]$/.test(text.trimEnd()) && text.includes('"') && isJson(text)) return 'json'
  if (text.includes('\n') && isRawMail(text)) return 'mail'
  if (!text.includes('<') && !text.includes(']:')) return 'text'
  const body = afterComments(text)
  if (PAGE.test(body)) return 'html'
  if (ELEMENT.test(body) && text.trimEnd().endsWith('>') && !MARKDOWN_LINE.test(text) && !JSX.test(text)) {
    return CONCEALING.test(text) || ATTRIBUTE_TEXT.test(text) ? 'html' : 'text'
  }
  if (quotesPage(text)) return 'quoted-page'
  return CONCEALING.test(text) && !isSourceCode(text) ? 'markdown' : 'text'
}
