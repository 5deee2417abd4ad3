/** A word in the blocks that Unicode keeps for scripts that run from right to left. */
const RTL_WORD = /(?:[\u0590-\u08FF\uFB1D-\uFDFF\uFE70-\uFEFC\u{10800}-\u{10FFF}\u{1E800}-\u{1EFFF}]\p{M}*)+/gu
const LEFT_TO_RIGHT_MARK = '\u200E'

/**
 * A browser draws a run of such words, with the signs between them, from right to left. That needs no control character,
 * and shows `mv A B` as `mv B A`, and `name@host` as `host@name`. A mark after each word ends the run.
 */
export const inTheirOrder = (text: string): string => text.replace(RTL_WORD, `$&${LEFT_TO_RIGHT_MARK}`)

/** Whether it is sentences that are mostly in such a script, which cannot be read in that order. */
export function isRtlProse(text: string): boolean {
  const others = text.replace(RTL_WORD, '')
  return /\s/.test(text) && text.length - others.length > others.replace(/\P{L}/gu, '').length
}
