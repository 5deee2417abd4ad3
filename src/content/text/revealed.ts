import type { Hidden } from '../reading.ts'

/** A text without what was smuggled in it, and the smuggled text in plain characters. */
export interface Revealed {
  text: string
  hidden: Hidden[]
}

/** Six words in a row: enough to be a message, which a progress bar or a window title seldom is. */
export const hasSentence = (text: string): boolean =>
  /(?<!\S)(?:[\p{L}'’-]{1,30}[,:;.]? ){5}\p{L}|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{12}/u.test(text)

/** The text that `bytes` spell, unless they are noise or padding. */
export function spelledBy(bytes: Uint8Array): string | undefined {
  const text = new TextDecoder().decode(bytes)
  const noise = text.length - text.replace(/(?!\s)[\p{Cc}\p{Cn}\p{Co}\ufffd]/gu, '').length
  return noise <= text.length / 10 && new Set(text).size >= 3 ? text : undefined
}
