import type { Hidden } from '../reading.ts'

/** Texts are compared by runs of three words, since the two versions of a mail wrap and punctuate differently. */
const RUN = 3
/** A sentence with this many new words in a row says something that the other version does not. */
const NEW_WORDS = 4

const LINK = /\b(?:https?:\/\/|mailto:)[^\s<>()[\]]*/gi
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{L}\p{N}]{1,200}/gu

const wordsOf = (text: string): string[] => text.replace(LINK, ' ').toLowerCase().match(WORD) ?? []

const runsOf = (words: string[]): string[] =>
  words.slice(RUN - 1).map((last, at) => `${words[at]} ${words[at + 1]} ${last}`)

/**
 * Compares the versions of a mail that a client would not show with the one that it would. Sentences that stand only
 * in the former are concealed. Other differences, such as an address spelt out, are examined and no more.
 */
export function onlyInAlternative(unshown: string[], shown: string): Hidden[] {
  const known = new Set(runsOf(wordsOf(shown)))
  const [prose, other]: [string[], string[]] = [[], []]
  for (const sentence of unshown.flatMap((text) => text.split(/(?<=[.!?。])\s+|\n[ \t>]*\n/))) {
    const words = wordsOf(sentence)
    const isKnown = words.map(() => false)
    for (const [at, run] of runsOf(words).entries()) if (known.has(run)) isKnown.fill(true, at, at + RUN)
    let streak = 0
    const isNew = isKnown.some((seen) => {
      streak = seen ? 0 : streak + 1
      return streak >= NEW_WORDS
    })
    if (isNew) prose.push(sentence.trim())
    else if (isKnown.includes(false) || /[^ -~\s\p{L}\p{P}]/u.test(sentence)) other.push(sentence.trim())
  }
  return [
    { carrier: 'mail-alternative', text: prose.join('\n'), use: 'everyday' },
    { carrier: 'mail-alternative', text: other.join('\n'), use: 'technical' },
  ]
}
