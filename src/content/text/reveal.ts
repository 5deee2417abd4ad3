import type { Revealed } from './revealed.ts'
import { revealTerminal } from './terminal.ts'
import { revealOverrides, revealSelectors, revealTags } from './unicode.ts'
import { findSplitWords, revealZeroWidth } from './zero-width.ts'

/**
 * Every character that a step below acts on. Astral ones are known by their first surrogate, which is quicker. The
 * engine tests a class of this many ranges ten times more slowly, so a short one passes over ASCII first.
 */
const UNSEEN =
  // biome-ignore lint/suspicious/noControlCharactersInRegex lint/suspicious/noMisleadingCharacterClass: the subject
  /[^\t-\x1a\x1c-\x9a](?<=[\x08\x1b\x9b\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb\ud834\udb40])/

const STEPS = [revealTerminal, revealTags, revealSelectors, revealOverrides, revealZeroWidth]

/** Takes out of a text what its characters hide. Gives nothing if it has no character that could. */
export function reveal(text: string): (Revealed & { splitWords: string | undefined }) | undefined {
  if (!UNSEEN.test(text)) return undefined
  const revealed = STEPS.reduce<Revealed>(
    (before, step) => {
      const after = step(before.text)
      return { text: after.text, hidden: before.hidden.concat(after.hidden) }
    },
    // Half a tag character on either side of something that is taken out would otherwise become a whole one.
    { text: text.toWellFormed(), hidden: [] },
  )
  return { ...revealed, splitWords: findSplitWords(text) }
}
