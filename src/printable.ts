// Controls can repaint a terminal, and format characters hide or reorder what a person is asked to approve.
const UNPRINTABLE = /(?![\n\t])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu

const spell = (char: string): string => `\\u{${char.codePointAt(0)?.toString(16)}}`

/** Outside text for a person's eyes: every control or invisible character is spelt out. Lines are kept. */
export const printable = (text: string): string => text.replace(UNPRINTABLE, spell)

/** The same on one line, cut to `length`, for quoting inside a sentence or a table. */
export function excerpt(text: string, length = 80): string {
  const line = printable(text.slice(0, length * 2)).replace(/[\n\t]+/g, ' ')
  return line.length > length || text.length > length * 2 ? `${line.slice(0, length - 1).toWellFormed()}…` : line
}
