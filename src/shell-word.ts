/** `word` as a POSIX shell reads it back, even where a keyword could stand. */
export const inQuotes = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`

/** The same, with quotes only if it needs them. */
export const quoted = (word: string): string => (/^[\w/.@-]+$/.test(word) ? word : inQuotes(word))
