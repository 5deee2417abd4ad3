import { decodeHTML } from 'entities/decode'
import { isMarkerTag } from '../marker-names.ts'

/** This many words make a sentence, which can carry an instruction. */
export const SENTENCE = 6

const SAMPLE = 1000
/** Scripts that are written without spaces, in which a word is about two characters. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/gu
const WORD = /[\p{L}\p{N}][^\s]*/gu
const PLAIN_WORD = /^[("'“‘«¿¡]?\p{L}[\p{L}\p{M}'’]*[.,;:!?)"'”’»]{0,3}$/u
const TAG = /<\/?([a-z][^\s/<>]*)(?:[\s/][^<>]*)?>|<!(?:--)?\[(?:if|endif)[^<>]*>|\[if [^<>[\]]*\]>/gi
const INLINE_TAG = /^(?:a|abbr|b|code|em|font|i|mark|small|span|strong|sub|sup|u)$/i

/** A string or a comment of JavaScript, JSON or CSS. The closing mark is optional, so that no search fails late. */
const LITERAL =
  /"[^"\\\n]*(?:\\.[^"\\\n]*){0,9999}"?|'[^'\\\n]*(?:\\.[^'\\\n]*){0,9999}'?|`[^`]*`?|(?<![:\\])\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g
const ESCAPE = /\\(?:u([\da-f]{4})|x([\da-f]{2})|(.))/gi

export const collapse = (text: string): string => text.replace(/[ \t\n\f\r\u00a0]{2,}|[\t\n\f\r\u00a0]/g, ' ')

/** Counts words, as far as it takes to tell whether there is a sentence. */
export function countWords(text: string): number {
  const sample = text.length > SAMPLE ? (text.match(/[\p{L}\p{N}][\s\S]{0,1000}/u)?.[0] ?? '') : text
  return Math.max(sample.match(WORD)?.length ?? 0, (sample.match(UNSPACED)?.length ?? 0) / 2)
}

/** Whether text is a sentence or more of some language, as opposed to code, a list of names or an address. */
export function isProse(text: string): boolean {
  if (text.length < 2 * SENTENCE) return false
  const sample = text.slice(0, SAMPLE)
  const tokens = sample.split(/\s+/)
  if (tokens.length >= SENTENCE) {
    const plain = tokens.reduce((count, token) => count + (PLAIN_WORD.test(token) ? 1 : 0), 0)
    if (plain >= SENTENCE - 1 && plain >= 0.6 * tokens.length) return true
  }
  const unspaced = /[\u0e00-\uffff]/.test(sample) ? (sample.match(UNSPACED)?.length ?? 0) : 0
  return unspaced >= 2 * SENTENCE && unspaced > sample.length / 3
}

export const hasMarkup = (text: string): boolean => text.includes('<') && text.search(TAG) >= 0

/** The prose in a piece of markup that the browser does not parse, such as one in a comment. */
export function proseInMarkup(markup: string): string[] {
  const text = markup.replace(TAG, (tag, name = '') => (isMarkerTag(name) ? tag : INLINE_TAG.test(name) ? '' : '\0'))
  return text.split('\0').flatMap((part) => {
    const passage = collapse(part.includes('&') ? decodeHTML(part) : part).trim()
    return isProse(passage) ? passage : []
  })
}

/** The prose in the strings and comments of a script, a style sheet or JSON. */
export function proseInCode(code: string): string[] {
  const passages: string[] = []
  for (const [literal] of code.matchAll(LITERAL)) {
    if (!mayBeProse(literal)) continue
    const text = literal.startsWith('/')
      ? literal.replace(/^\/[/*]+!?|\*\/$|\n[ \t]*\* /g, ' ')
      : literal.slice(1, literal.at(-1) === literal[0] ? -1 : undefined).replace(ESCAPE, unescaped)
    for (const passage of proseInMarkup(text)) passages.push(passage)
  }
  return passages
}

/** A quick test that most values fail: enough spaces for a sentence, or a script that needs none. */
export function mayBeProse(text: string): boolean {
  if (text.length < 2 * SENTENCE) return false
  let at = -1
  for (let spaces = 1; spaces < SENTENCE; spaces++) {
    at = text.indexOf(' ', at + 1)
    if (at < 0) return /[\n\u00a0\u0e00-\uffff]|\\u[0e3-9]/.test(text)
  }
  return true
}

function unescaped(_: string, unit: string | undefined, byte: string | undefined, other = ''): string {
  const hex = unit ?? byte
  return hex ? String.fromCharCode(Number.parseInt(hex, 16)) : /[nrt]/.test(other) ? ' ' : other
}
