// The SQLite driver cuts text at NUL, PostgreSQL refuses it, and UTF-8 turns every lone surrogate into U+FFFD.
// Unescaped, two different session ids could name one stream. U+10FFFF is kept free to end a prefix's range.
const UNSTORABLE = /[\0\p{Cs}\u{10fffe}\u{10ffff}]/gu
const ESCAPED = /\u{10fffe}([0-9a-f]+);/gu

export const toStored = (text: string): string =>
  text.replace(UNSTORABLE, (char) => `\u{10fffe}${char.codePointAt(0)?.toString(16)};`)

export const fromStored = (text: string): string =>
  text.replace(ESCAPED, (_, hex: string) => String.fromCodePoint(Number.parseInt(hex, 16)))

/** The bounds, lower included, of the stored keys that start with `prefix`. */
export const prefixRange = (prefix: string): [string, string] => [toStored(prefix), `${toStored(prefix)}\u{10ffff}`]
