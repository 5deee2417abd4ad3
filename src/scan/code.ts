// A page's scripts and style sheets are several times as long as its text, and are never delivered. So the detector is
// given only what in them could be read as words.

/** A run of character references, or text between the punctuation of code. */
const STRETCH = /(?:&#\w{1,7};){8,4096}|[^\s{};=()[\]"<>][^\n{};=()[\]"<>]{15}[^\n{};=()[\]"<>]*/g

const WORDS = new RegExp(
  [
    /\w[,.:!?]? \w[\w'.-]*[,:!?]? \w/, // three in a row
    /[^\0-\x7f]|\\u(?!00[0-3])|&#/, // of another script, or escaped
    /(?<![\w+/%\\-])(?!\/\/)[\w+/%\\-]{28}/, // encoded, or run together
  ]
    .map(({ source }) => source)
    .join('|'),
)

export const isCode = (carrier: string): boolean => carrier === 'script' || carrier === 'style'

export const wordsInCode = (code: string): string =>
  [...new Set(code.match(STRETCH))].filter((stretch) => WORDS.test(stretch)).join('\n')
