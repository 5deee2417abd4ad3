import type { Format } from './format.ts'
import { isJson } from './json.ts'

const PAGE = /^\s*(?:<\?xml[^<>]*>\s*)?<(?:!doctype\s+html|html|head|body)[\s>]/i
const ELEMENT =
  /^\s*<(?:div|p|span|table|section|article|main|header|nav|center|font|h[1-6]|[uo]l|a|b|img|meta|style|blockquote)[\s>]/i
const COMMENT = /^\s*<!--/
/** What Markdown, or prose with some HTML in it, needs in order to hide anything. */
export const CONCEALING =
  /<!--|<(?:script|style|template)[\s>]|<[a-z][^<>]*\s(?:(?:style|class|color)\s*=|(?:aria-)?hidden\b)|^ {0,3}\[[^[\]\n]+\]:/im

const MARKDOWN_LINE = /^(?:#{1,6} \S|```|~~~|[-*] \S)|\]\([^\s()]+\)/m
const DIFF = /^(?:diff --git |@@ -\d+(?:,\d+)? \+\d)/m
const CODE_LINE =
  /^[ \t]*(?:\d+[\t→:|] *)?(?:#!\/|#include\b|<\?(?:php|xml)|<%|\{%|<(?:template|script setup|script lang)\b|(?:import|package|using) [\w{*"'(].*(?:[;"'({]|\.\w+)\r?$|from [\w.]+ import |(?:export |pub |async )*(?:const|let|var|def|fn|func|function|class|public|private) [\w$]+ ?[=(:{<]|return [<("'`]|[\w$.[\]]+ [+:]?= [rfb]?["'`<(]|[\w$.]+\(["'`].*\);?\r?$)/m

const HEADER_BLOCK = /^(?:From .*\r?\n)?(?:[!-9;-~]+:.*\r?\n(?:[ \t].*\r?\n)*){2,200}\r?\n/
const HEAD_CHARS = 32_768

/** A tool that lays a mail out as `From:` and `Subject:` lines has decoded it already. Only MIME headers show a raw one. */
function isRawMail(text: string): boolean {
  const headers = /^[\w-]+[: ]/.test(text) && HEADER_BLOCK.exec(text.slice(0, HEAD_CHARS))?.[0]
  return (
    !!headers && /^from:/im.test(headers) && /^(?:mime-version|content-type|content-transfer-encoding):/im.test(headers)
  )
}

function withoutLeadingComments(text: string): string {
  let rest = text
  for (let end = 0; COMMENT.test(rest) && end !== -1; rest = rest.slice(end + 3)) end = rest.indexOf('-->')
  return rest
}

const isSourceCode = (text: string): boolean =>
  !/^ {0,3}(?:```|~~~)/m.test(text)
    ? DIFF.test(text) || CODE_LINE.test(text)
    : /^(?:diff --git|commit \w{7}|--- |@@ )/.test(text)

/**
 * The format of a string that came with no type. Only a page, or a text that is markup from end to end, is read as
 * HTML. Prose with some HTML in it is read as Markdown, which moves what is hidden to the fence and changes nothing
 * else. A wrong guess of `text` leaves everything in view, where it is examined like the rest.
 */
export function guessFormat(text: string): Format {
  if (text.length < 8) return 'text'
  if (/^\s*[[{]/.test(text) && /[\]}]$/.test(text.trimEnd()) && text.includes('"') && isJson(text)) return 'json'
  if (text.includes('\n') && isRawMail(text)) return 'mail'
  if (!text.includes('<') && !text.includes(']:')) return 'text'
  const body = withoutLeadingComments(text)
  if (PAGE.test(body)) return 'html'
  if (ELEMENT.test(body) && text.trimEnd().endsWith('>') && !MARKDOWN_LINE.test(text)) {
    return CONCEALING.test(text) || /\s(?:alt|title|content|data-[\w-]+)=|&#/i.test(text) ? 'html' : 'text'
  }
  return CONCEALING.test(text) && !isSourceCode(text) ? 'markdown' : 'text'
}
