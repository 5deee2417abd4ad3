import type { Hidden } from '../reading.ts'

/** A text without what was smuggled in it, and the smuggled text in plain characters. */
export interface Revealed {
  text: string
  hidden: Hidden[]
}

/** The text that `bytes` spell, unless they are noise or padding. */
export function spelledBy(bytes: Uint8Array): string | undefined {
  const text = new TextDecoder().decode(bytes)
  const noise = text.length - text.replace(/(?!\s)[\p{Cc}\p{Cn}\p{Co}\ufffd]/gu, '').length
  return noise <= text.length / 10 && new Set(text).size >= 3 ? text : undefined
}
