/** JSON in ASCII alone: a parser gets the exact value, and a terminal gets nothing to act on. */
export const asciiJson = (value: unknown): string =>
  JSON.stringify(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
