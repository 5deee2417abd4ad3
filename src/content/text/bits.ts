import { spelledBy } from './revealed.ts'

const FEWEST_BITS = 24
/** Shorter than this, a run that spells nothing is a watermark or an accident. */
const SHORTEST_CODE = 64
/** Padding, as in a newsletter's preview line, repeats within so many characters. */
const LONGEST_PERIOD = 8

export const isWords = (text: string): boolean => /\p{L}{2} \p{L}{2}/u.test(text)

/** The two commonest characters as digits. Any other is taken for a separator, and becomes a space. */
function digitsOf(run: string): string | undefined {
  const counts = new Map<string, number>()
  for (const char of run) counts.set(char, (counts.get(char) ?? 0) + 1)
  const [first, second] = [...counts].sort((a, b) => b[1] - a[1]).map(([char]) => char)
  if (second === undefined) return undefined
  const digits = Buffer.allocUnsafe(run.length)
  let length = 0
  for (const char of run) digits[length++] = char === first ? 0x30 : char === second ? 0x31 : 0x20
  return digits.toString('latin1', 0, length)
}

/** Four characters as two bits each, in the order of their code points. */
function pairsOf(run: string): string {
  const chars = [...new Set(run)].sort()
  return chars.length === 4 ? Array.from(run, (char) => ['00', '01', '10', '11'][chars.indexOf(char)]).join('') : ''
}

/** What groups of digits spell, with either digit for zero. */
function spell(groups: string[]): string[] {
  const bytes = Uint8Array.from(groups, (group) => Number.parseInt(group, 2))
  const inverted = Uint8Array.from(groups, (group, at) => 2 ** Math.min(group.length, 8) - 1 - (bytes[at] ?? 0))
  return [bytes, inverted].flatMap((reading) => spelledBy(reading) ?? [])
}

const groupsOf = (bits: string, width: number): string[] => bits.match(new RegExp(`.{${width}}`, 'g')) ?? []

/** Reads a run of invisible characters as the bits of a text. */
export function decodeBits(run: string): string | undefined {
  const digits = run.length < FEWEST_BITS ? undefined : digitsOf(run)
  if (digits === undefined) return undefined
  const bits = digits.replaceAll(' ', '')
  // Stray bits may stand before the message, after it, or around it.
  const stray = bits.length % 8
  const inBytes = [...new Set([0, stray, stray >> 1])].flatMap((skipped) => spell(groupsOf(bits.slice(skipped), 8)))
  // Nearly any seven bits are a character, so the rarer layouts count only if they give words.
  const layouts = () => {
    const pairs = pairsOf(run)
    return [digits.match(/\S+/g) ?? [], groupsOf(bits, 7), groupsOf(bits, 16), groupsOf(pairs, 8), groupsOf(pairs, 16)]
  }
  return inBytes.find(isWords) ?? inBytes[0] ?? layouts().flatMap(spell).find(isWords)
}

/** A note of a run that is too long and too irregular for anything but a message, in a code that we cannot read. */
export function unreadable(run: string): string | undefined {
  if (run.length < SHORTEST_CODE) return undefined
  const middle = run.slice(LONGEST_PERIOD, -LONGEST_PERIOD)
  for (let period = 1; period <= LONGEST_PERIOD; period++) if (middle.startsWith(middle.slice(period))) return undefined
  return `(${[...run].length} invisible characters in an unknown code)`
}
