/** A piece of outside text. What is not `plain` could mislead a reader, so it is drawn with its `label`. */
export type Piece =
  | { kind: 'plain'; text: string }
  /** `label` stands in its place. */
  | { kind: 'invisible'; label: string }
  /** It is drawn as it is, and `label` follows it. */
  | { kind: 'look-alike'; text: string; label: string }

const INVISIBLE = String.raw`\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800`
const EMOJI = String.raw`\p{Extended_Pictographic}[\uFE0F\p{Emoji_Modifier}]?`

/** Emoji are spelt with a joiner and a selector that hide nothing. Padding can push what follows it out of sight. */
const SUSPECTS = new RegExp(
  [
    String.raw`(?<emoji>${EMOJI}(?:\u200D${EMOJI}){0,6})`,
    String.raw`(?<![\t\n\p{Zs}])(?<padding>[\t\n\p{Zs}]{200,}|(?:[\t\p{Zs}]{0,199}\r?\n){8,})`,
    String.raw`(?<tags>[\u{E0020}-\u{E007E}]+)`,
    String.raw`(?<invisible>(?:(?![\t\n\u{E0020}-\u{E007E}]|\r\n)[${INVISIBLE}]){1,10000})`,
    String.raw`(?<word>[^\s\p{Extended_Pictographic}${INVISIBLE}]{1,10000})`,
  ].join('|'),
  'gu',
)

const SCRIPTS = ['Cyrillic', 'Greek', 'Armenian', 'Cherokee'].map((name) => ({
  name,
  pattern: new RegExp(String.raw`\p{Script=${name}}`, 'u'),
}))

/** Within an address, or beside ASCII letters, these pass for ASCII: other alphabets, and styled or full-width letters. */
const IMITATIONS =
  /[\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Armenian}\p{sc=Cherokee}ɑɡɪ\u1D00-\u1D2B\uFF21-\uFF5A\u{1D400}-\u{1D7FF}]/u
const ADDRESS = /[^@]@[^@]|[/\\].*[/\\]|^www\./
const LISTED_CODES = 4

const codeOf = (char: string): string => `U+${char.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`

function codesOf(run: string): string {
  const chars = [...run]
  const rest = chars.length - LISTED_CODES
  return chars.slice(0, LISTED_CODES).map(codeOf).join(' ') + (rest > 0 ? ` and ${rest} more` : '')
}

const untagged = (run: string): string => run.replace(/./gu, (tag) => String.fromCharCode(tag.charCodeAt(1) & 0x7f))

function lookAlike(text: string): Piece {
  const script = SCRIPTS.find(({ pattern }) => pattern.test(text))
  return { kind: 'look-alike', text, label: script ? `${script.name} ${codeOf(text)}` : codeOf(text) }
}

const marked = (text: string, isOdd: (char: string) => boolean): Piece[] =>
  [...text].map((char) => (isOdd(char) ? lookAlike(char) : { kind: 'plain', text: char }))

const isForeign = (char: string): boolean => char > '\x7f'

/** A Russian or Greek sentence is left alone. One word in two alphabets is not, nor is an address. */
function piecesOfWord(word: string): Piece[] {
  if (!IMITATIONS.test(word)) return [{ kind: 'plain', text: word }]
  const isAddress = ADDRESS.test(word) || /\.[a-z]{2}/i.test(word)
  return word.split(/([\p{L}\p{M}]+)/u).flatMap((part) => {
    const isPosing = isAddress || /[a-z]/i.test(part)
    return isPosing ? marked(part, (char) => IMITATIONS.test(char)) : { kind: 'plain', text: part }
  })
}

/** Splits outside text into what may be drawn as it is and what must be pointed out. `exact` marks all but ASCII. */
export function reveal(text: string, exact = false): Piece[] {
  const pieces: Piece[] = []
  function add(piece: Piece): void {
    const last = pieces.at(-1)
    if (piece.kind === 'plain' && last?.kind === 'plain') last.text += piece.text
    else if (piece.kind !== 'plain' || piece.text !== '') pieces.push(piece)
  }
  const drawn = (part: string): Piece[] => (exact ? marked(part, isForeign) : [{ kind: 'plain', text: part }])

  let from = 0
  for (const { index, 0: found, groups = {} } of text.matchAll(SUSPECTS)) {
    drawn(text.slice(from, index)).forEach(add)
    from = index + found.length
    if (groups.padding) add({ kind: 'invisible', label: `${found.length} blank characters` })
    else if (groups.tags) add({ kind: 'invisible', label: `invisible: ${untagged(found)}` })
    else if (groups.invisible) add({ kind: 'invisible', label: codesOf(found) })
    else (groups.word && !exact ? piecesOfWord(found) : drawn(found)).forEach(add)
  }
  drawn(text.slice(from)).forEach(add)
  return pieces
}

/** Whether an address holds what could make it pass for another. Punycode is how such a host name is spelt in ASCII. */
export const mayImitate = (address: string): boolean =>
  /\bxn--/i.test(address) || reveal(address).some(({ kind }) => kind !== 'plain')
