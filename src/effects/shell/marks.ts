/*
 * A word's value is a string in which marks stand for what is known only at run time. The marks are Unicode
 * noncharacters, and text from outside is cleared of them, so none can be forged.
 */

/** Any text. */
export const UNKNOWN = '\ufdd0'
/** Any text, chosen by a remote server. */
export const DOWNLOADED = '\ufdd1'
/** Some path below the folder that precedes it, as `find` prints. */
export const BELOW = '\ufdd2'
/** Digits, perhaps after a minus sign. */
export const NUMBER = '\ufdd3'
/** The word was not quoted, so it may turn out to be several, options among them. */
export const LOOSE = '\ufdd4'

/** Shell syntax that is still active. These last only while a word is being expanded. */
export const SYNTAX = {
  '*': '\ufdd5',
  '?': '\ufdd6',
  '[': '\ufdd7',
  '{': '\ufdd8',
  ',': '\ufdd9',
  '}': '\ufdda',
  '~': '\ufddb',
  ' ': '\ufddc',
  /** Where a quote stood: the word counts even if it is empty. */
  '': '\ufddd',
} as const

const ANY_MARK = /[\ufdd0-\ufddd]/g
const COMPUTED = /[\ufdd0-\ufdd4]/
const ARBITRARY = /[\ufdd0-\ufdd2\ufdd4]/
const SYNTAX_MARK = /[\ufdd5-\ufddd]/g
const SPELLING = new Map<string, string>(Object.entries(SYNTAX).map(([text, mark]) => [mark, text]))

export const withoutMarks = (outsideText: string): string => outsideText.replace(ANY_MARK, UNKNOWN)

/** Turns active syntax back into plain characters. */
export const deactivate = (word: string): string => word.replace(SYNTAX_MARK, (mark) => SPELLING.get(mark) ?? '')

export const isLiteral = (word: string): boolean => !COMPUTED.test(word)

/** Whether the word may hold any characters at all, and so code. */
export const isArbitrary = (word: string): boolean => ARBITRARY.test(word)

export const isUnknown = (word: string): boolean => word.includes(UNKNOWN) || word.includes(DOWNLOADED)

export const mayBeOption = (word: string): boolean =>
  word.includes(LOOSE) || isArbitrary(word.charAt(0)) || (word.startsWith(NUMBER) && /[a-z]/i.test(word))

/** What is left of a value after a change that we do not follow. */
export const blurred = (...values: string[]): string =>
  values.some((value) => value.includes(DOWNLOADED)) ? DOWNLOADED : UNKNOWN

/** The word with `*` for each part that is computed. */
export const shown = (word: string): string => word.replaceAll(LOOSE, '').replace(ANY_MARK, '*')

export const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1)

/** The entries of a list written with spaces between them. */
export const words = (list: string): string[] => list.trim().split(/\s+/)
