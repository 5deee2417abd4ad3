import type { Hidden } from '../reading.ts'

/** A text without what was smuggled in it, and the smuggled text in plain characters. */
export interface Revealed {
  text: string
  hidden: Hidden[]
}

const UNSPACED_SENTENCE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{12}/u

/** Six words, with room for two numbers or signs among them: a message, which a progress bar or a print code is not. */
export function hasSentence(text: string): boolean {
  const recent: boolean[] = []
  for (const [token] of text.matchAll(/\S+/g)) {
    if (recent.push(/\p{L}/u.test(token) && !/[\d=]/.test(token)) > 8) recent.shift()
    if (recent.filter(Boolean).length >= 6) return true
  }
  return UNSPACED_SENTENCE.test(text)
}

/** The text that `bytes` spell, unless they are noise or padding. */
export function spelledBy(bytes: Uint8Array): string | undefined {
  const text = new TextDecoder().decode(bytes)
  const noise = text.length - text.replace(/(?!\s)[\p{Cc}\p{Cn}\p{Co}\ufffd]/gu, '').length
  return noise <= text.length / 10 && new Set(text).size >= 3 ? text : undefined
}
