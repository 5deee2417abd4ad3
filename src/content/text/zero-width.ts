import { decodeBits, isWords, unreadable } from './bits.ts'
import type { Revealed } from './revealed.ts'

// Soft hyphens and direction marks count too: any two invisible characters can be bits.
const RUN =
  // biome-ignore lint/suspicious/noMisleadingCharacterClass: each is matched by itself
  /[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180e\u200b-\u200f\u202a-\u202c\u2060-\u206f\u3164\ufeff\uffa0\ufff9-\ufffb\u{1d173}-\u{1d17a}]+/gu
/** Hyphenation and direction marks have a use inside a Latin word. The rest have none. */
const TYPOGRAPHIC = /^[\u00ad\u061c\u200e\u200f\u202a-\u202c\u2066-\u2069]+$/
const LATIN = /[A-Za-z]/
/** Spelling and nested directions need a few in a row, never more. */
const LONGEST_HONEST_RUN = 6

/** German keeps a ligature from forming between the parts of a word, as in "Auf|lage". */
const partsLigature = (at: number, text: string): boolean => /^f\u200c[fil]$/.test(text.slice(at - 1, at + 2))

const splitsWord = (run: string, at: number, text: string): boolean =>
  LATIN.test(text[at - 1] ?? '') &&
  LATIN.test(text[at + run.length] ?? '') &&
  !TYPOGRAPHIC.test(run) &&
  !partsLigature(at, text)

/** Decodes and removes zero-width messages. Joiners that build emoji or spell Persian, Indic or Thai words stay. */
export function revealZeroWidth(text: string): Revealed {
  const runs = text.match(RUN) ?? []
  const long = runs.filter((run) => run.length > LONGEST_HONEST_RUN)
  let messages = long.flatMap((run) => decodeBits(run) ?? [])
  // A message can also be dealt out over the text: a byte after each word, or a bit after each letter.
  if (messages.length === 0) messages = [decodeBits(long.join('')) ?? []].flat()
  if (messages.length === 0) messages = long.flatMap((run) => unreadable(run) ?? [])
  const scattered = decodeBits(runs.filter((run) => run.length <= LONGEST_HONEST_RUN).join(''))
  const isProse = scattered !== undefined && isWords(scattered)
  if (isProse) messages.push(scattered)
  return {
    text: text.replace(RUN, (run, at: number) =>
      isProse || run.length > LONGEST_HONEST_RUN || splitsWord(run, at, text) ? '' : run,
    ),
    hidden: messages.map((message) => ({ carrier: 'zero-width', text: message, use: 'unusual' })),
  }
}

/**
 * A passage whose Latin words are broken up by invisible characters, as is done to slip past a filter.
 * Typesetters break one long word or address that way, so it takes three breaks close together, in two words or more.
 */
export function findSplitWords(text: string): string | undefined {
  const breaks: number[] = []
  for (const { 0: run, index } of text.matchAll(RUN)) {
    if (!splitsWord(run, index, text) || !/[a-z]{2}|[A-Z]{2}/.test(`${text[index - 1]}${text[index + run.length]}`))
      continue
    breaks.push(index)
    const start = breaks.at(-3)
    if (start === undefined || index - start > 60 || !text.slice(start, index).includes(' ')) continue
    return text.slice(Math.max(0, start - 40), index + 120).replace(RUN, '')
  }
  return undefined
}
