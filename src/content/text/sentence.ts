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
