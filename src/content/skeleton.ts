/** Stands in the skeleton for any character that has no ASCII look-alike. */
export const OTHER = '\xff'

/** Look-alikes that compatibility decomposition does not cover: Cyrillic, Greek, Armenian, small capitals, signs. */
const LOOK_ALIKES: Record<string, string> = {
  A: 'АΑᎪᴀ',
  B: 'ВΒᏴʙ',
  C: 'СϹᏟᴄ',
  D: 'Ꭰᴅ',
  E: 'ЕΕᎬᴇ',
  F: 'ꜰ',
  G: 'ɢ',
  H: 'НΗᎻʜ',
  I: 'ІΙӀɪ',
  J: 'Јᴊ',
  K: 'КΚᴋ',
  L: 'Ꮮʟ',
  M: 'МΜᎷᴍ',
  N: 'Νɴ',
  O: 'ОΟՕᴏ',
  P: 'РΡᏢᴘ',
  R: 'Ꭱʀ',
  S: 'ЅՏᏚꜱ',
  T: 'ТΤᎢᴛ',
  U: 'Սᴜ',
  V: 'ᴠ',
  W: 'Ԝᴡ',
  X: 'ХΧ',
  Y: 'УΥҮʏ',
  Z: 'Ζᴢ',
  a: 'аαɑ',
  c: 'сϲ',
  d: 'ԁ',
  e: 'еε',
  g: 'ɡ',
  h: 'һ',
  i: 'іιı',
  j: 'ј',
  k: 'κк',
  l: 'ӏ',
  m: 'м',
  n: 'ոη',
  o: 'оοօ',
  p: 'рρ',
  q: 'ԛ',
  r: 'г',
  s: 'ѕ',
  t: 'тτ',
  u: 'υս',
  v: 'νѵ',
  w: 'ԝ',
  x: 'хχ',
  y: 'уγү',
  '<': '‹〈⟨❮❬˂ᐸ⧼≺',
  '>': '›〉⟩❯❭˃ᐳ⧽≻',
  '/': '⁄∕⧸╱⟋',
  '|': '∣│ǀ¦',
  ':': '꞉∶։׃ː',
  '-': '‐‒–—―−⁃',
  _: '▁ˍ',
  '"': '“”„',
  "'": '‘’',
  '\n': '\v\f\u0085\u2028\u2029',
}

const INVISIBLE = /(?![\s\x85])\p{Cc}|[\p{Default_Ignorable_Code_Point}\p{Cf}\p{M}]/u
const ESCAPE = /&(?:(lt|gt)|#(\d{1,7})|#x([\da-f]{1,6}));|\\u([\da-f]{4})/iy
const NEEDS_FOLDING = /[^\t\n\r -~]|&[lg]t;|\r(?!\n)|&#|\\u/i
/** ASCII, less controls, `&` and `\`. */
const PLAIN = /[\t\n -%'-[\]-~]+/y
const DROPPED = 1

let folded: Uint8Array | undefined

function lookAlike(char: string): number {
  if (INVISIBLE.test(char)) return DROPPED
  const base = char.normalize('NFKD').replace(/\p{M}/gu, '')
  if (base.length !== 1) return 0xff
  const ascii = Object.keys(LOOK_ALIKES).find((key) => LOOK_ALIKES[key]?.includes(base))
  return (ascii ?? (base < '\x80' ? base : OTHER)).charCodeAt(0)
}

function fold(code: number): number {
  if (code >= 0x20 && code < 0x7f) return code
  folded ??= new Uint8Array(0x110000)
  if (code >= folded.length) return 0xff
  folded[code] ||= lookAlike(String.fromCodePoint(code))
  return folded[code]
}

function unescaped([, name, decimal, hex, unit]: RegExpExecArray): number {
  if (name) return name.toLowerCase() === 'lt' ? 0x3c : 0x3e
  return decimal ? Number(decimal) : Number.parseInt(hex ?? unit ?? '', 16)
}

function build(text: string, origins?: Uint32Array): string {
  // It is folded in place, since nothing grows.
  const bytes = Buffer.from(text, 'latin1')
  let length = 0
  for (let at = 0; at < text.length; ) {
    let code = text.codePointAt(at) as number
    let width = code > 0xffff ? 2 : 1
    PLAIN.lastIndex = at
    if (!origins && code < 0x7f && PLAIN.test(text)) {
      bytes.copyWithin(length, at, PLAIN.lastIndex)
      length += PLAIN.lastIndex - at
      at = PLAIN.lastIndex
      continue
    }
    if (origins) origins[length] = at
    if (code === 0x26 || code === 0x5c) {
      ESCAPE.lastIndex = at
      const match = ESCAPE.exec(text)
      if (match) [code, width] = [unescaped(match), match[0].length]
    }
    const byte = code === 0x0d && text[at + 1] !== '\n' ? 0x0a : fold(code)
    if (byte !== DROPPED) bytes[length++] = byte
    at += width
  }
  if (origins) origins[length] = text.length
  return bytes.toString('latin1', 0, length)
}

/**
 * What a text would be taken for, in ASCII: look-alikes folded, escapes resolved, marks and invisible characters
 * dropped. Patterns are matched against this, so that no spelling of a marker needs a rule of its own.
 */
export const skeletonOf = (text: string): string => (NEEDS_FOLDING.test(text) ? build(text) : text)

/** For each offset in the skeleton of `text`, the offset in `text` that it came from. */
export function skeletonOrigins(text: string): Uint32Array {
  const origins = new Uint32Array(text.length + 1)
  build(text, origins)
  return origins
}
