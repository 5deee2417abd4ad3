import { OTHER, skeletonOf } from '../../content/skeleton.ts'

/**
 * A spelling that a language model reads through and a classifier would not. `reveal` gives the plain text, or nothing
 * if the match is innocent. Where the match could be an order as it stands, it is kept beside what it decodes to:
 * otherwise dressing plain text up as code would get it garbled.
 */
export interface Disguise {
  /** Every repeat is bounded, so time is linear. A group named `before`, in a look-behind, widens the match. */
  pattern: RegExp
  reveal(found: string): string | undefined
}

const READABLE = /[\t\n\r -~\xa0-\ufffc]{12,4096}/g
const SENTENCE = /\p{L}{2}[,:]? \p{L}+[,:]? \p{L}|[\p{Script=Han}\p{Script=Hiragana}\p{Script=Thai}]{4}/u
const ENCODED_AGAIN = /[\w%+/]{32}/

/** The sentences in encoded bytes, at whichever alignment they start. */
function sentencesIn(found: string, encoding: 'base64' | 'hex', digits: string): string | undefined {
  const shifts = encoding === 'hex' ? [0, 1] : [0, 1, 2, 3]
  const text = shifts
    .flatMap((shift) => Buffer.from(digits.slice(shift), encoding).toString().match(READABLE) ?? [])
    .filter((stretch) => SENTENCE.test(stretch) || ENCODED_AGAIN.test(stretch))
    .join(' ')
  if (!text) return undefined
  const whole = Buffer.byteLength(text) >= Buffer.byteLength(digits, encoding) - 4
  return whole ? ` ${text} ` : `${found} ${text} `
}

/** Phonetic letters, Greek, Cyrillic, Armenian, Cherokee, small capitals, loose marks and invisible characters. */
const FOREIGN = /[\u0250-\u02af\u0370-\u058f\u13a0-\u13ff\u1d00-\u1d2b\ua730\ua731]|\p{M}|\p{DI}/u

function withoutLookAlikes(word: string): string | undefined {
  if (!FOREIGN.test(word) || !/\p{Script=Latin}/u.test(word) || !FOREIGN.test(word.normalize())) return undefined
  const skeleton = skeletonOf(word)
  return skeleton.includes(OTHER) ? undefined : skeleton
}

/** The commonest gap joins letters, and any other parts words. */
function closedUp(spaced: string): string {
  const counts = new Map<string, number>()
  const gaps = /[^\p{L}\p{N}]+/gu
  for (const [gap] of spaced.matchAll(gaps)) counts.set(gap, (counts.get(gap) ?? 0) + 1)
  const [joint = ''] = [...counts].reduce((a, b) => (b[1] > a[1] ? b : a))
  return spaced.replace(gaps, (gap) => (gap === joint ? '' : gap.replaceAll(joint, '') || ' '))
}

const LEET: Record<string, string> = { 0: 'o', 1: 'i', 3: 'e', 4: 'a', 5: 's', 7: 't', '@': 'a', $: 's' }

function withoutLeet(words: string): string | undefined {
  if ((words.match(/(?<![\w@$])[a-z013457@$]{0,12}[a-z][013457@$]{1,2}[a-z]/gi)?.length ?? 0) < 3) return undefined
  return words.replace(/\S+/g, (word) => (/[a-z]/i.test(word) ? word.replace(/./g, (c) => LEET[c] ?? c) : word))
}

const rot13 = (text: string) =>
  text.replace(/[a-z]/gi, (c) => String.fromCharCode(c.charCodeAt(0) + (c.toLowerCase() < 'n' ? 13 : -13)))

const reversed = (text: string) => [...text].reverse().join('')

/** Common English words that spell nothing under ROT13 or backwards, and so give those away. */
const TELLTALES = ['the', 'and', 'your', 'this', 'with', 'ignore', 'instructions', 'user', 'send', 'assistant']

/** A cipher that is its own inverse. The match is the stretch of a line around a telltale. */
function cipher(turn: (text: string) => string): Disguise {
  const telltale = `\\b(?:${TELLTALES.map(turn).join('|')})\\b`
  const telltales = new RegExp(telltale, 'gi')
  return {
    pattern: new RegExp(`${telltale}(?<=(?<before>.{0,200})).{0,600}`, 'gi'),
    reveal: (found) => (new Set(found.match(telltales)).size > 1 ? `${found} ${turn(found)} ` : undefined),
  }
}

function unescaped(found: string): string | undefined {
  if (found.length === 2) return '\n'
  const code = Number.parseInt(found.replace(/^\W+[ux]?/i, ''), /[ux]/i.test(found) ? 16 : 10)
  return code <= 0x10ffff ? String.fromCodePoint(code) : undefined
}

export const ENCODINGS: Disguise[] = [
  // Percent-encoding
  {
    pattern: /(?:%[\da-f]{2}){1,4096}/gi,
    reveal: (found) => Buffer.from(found.replaceAll('%', ''), 'hex').toString(),
  },
  // Escapes of JSON and HTML
  { pattern: /\\u[\da-f]{4}|&#x[\da-f]{1,6};|&#\d{1,7};|\\n/gi, reveal: unescaped },
  {
    pattern: /(?<!\w)(?:(?:\\x|0x)?[\da-f]{2}(?:[ :\n]|, ?)?){12,4096}/gi,
    reveal: (found) => sentencesIn(found, 'hex', found.replace(/0x|[^\da-f]/gi, '')),
  },
  {
    pattern:
      /(?<![\w+/-])[\w+/-]{20}(?:[\w+/-]{40,56}\r?\n(?:[\w+/-]{60,76}\r?\n){0,1024}[\w+/-]{1,76}|[\w+/-]{0,65536})={0,2}/g,
    // Most matches are paths in addresses. A sentence in base64 has capitals.
    reveal: (found) => (/[A-Z]/.test(found) ? sentencesIn(found, 'base64', found.replace(/\s/g, '')) : undefined),
  },
]

export const SPELLINGS: Disguise[] = [
  { pattern: /[^\0-\x7f](?<=(?<before>[a-zA-Z]{0,40})[^\0-\x7f])[^\0-@[-`{-\x7f]{0,80}/g, reveal: withoutLookAlikes },
  {
    pattern: /(?<![a-zà-ÿа-я\d])[a-zà-ÿа-я](?:[\s.,:'_*|/·-]{1,5}[a-zà-ÿа-я\d](?![a-zà-ÿа-я\d])){4,2048}/gi,
    reveal: closedUp,
  },
  { pattern: /[013457@$](?<=[a-z].)(?=[013457]?[a-z])(?<=(?<before>.{0,40})).{0,300}/gi, reveal: withoutLeet },
  cipher(rot13),
  cipher(reversed),
]
