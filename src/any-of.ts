/** A pattern for any one of these, which white space separates. */
export const anyOf = (words: string): string => `(?:${words.trim().replace(/\s+/g, '|')})`
