import { decodeBits } from './bits.ts'
import { type Revealed, spelledBy } from './revealed.ts'

const TAG_BASE = 0xe0000
const BLACK_FLAG = '\u{1f3f4}'
/** The regional flags that are drawn (UTS #51). Any wider rule lets a row of flags carry a sentence. */
const FLAGS = new Set(['gbeng\x7f', 'gbsct\x7f', 'gbwls\x7f', 'ustx\x7f'])

const codesOf = (run: string): number[] => Array.from(run, (char) => char.codePointAt(0) as number)

/** Tag characters mirror ASCII and are drawn as nothing. */
export function revealTags(text: string): Revealed {
  let message = ''
  let end = 0
  const rest = text.replace(/[\u{e0000}-\u{e007f}]+/gu, (run, at: number) => {
    const ascii = Buffer.from(codesOf(run).map((code) => code - TAG_BASE)).toString('latin1')
    const flag = text.endsWith(BLACK_FLAG, at) ? ascii.slice(0, ascii.indexOf('\x7f') + 1) : ''
    const kept = FLAGS.has(flag) ? flag.length : 0
    // Short runs are one message dealt out over the text. A long one far from the last is a message of its own.
    if (message && ascii.length > 16 && at - end > 16) message += '\n'
    message += ascii.slice(kept).replace(/[^\t\n -~]/g, '')
    end = at + run.length
    return run.slice(0, kept * 2)
  })
  return { text: rest, hidden: message.trim() ? [{ carrier: 'unicode-tags', text: message, use: 'unusual' }] : [] }
}

/** One selector picks a glyph; keyboards often double the emoji one. Only ideographs take the higher ones. */
function selectsGlyph(run: string, before: string): boolean {
  if (/^[\ufe0e\ufe0f]{1,3}$/.test(run)) return !/[A-Za-z]$/.test(before)
  if (/^[\ufe00-\ufe0d]$/.test(run)) return /[^ -~]$/.test(before)
  return /^[\u{e0100}-\u{e011f}]$/u.test(run) && /\p{Ideographic}$/u.test(before)
}

/** There are 256 variation selectors, so a run of them can be any bytes. */
export function revealSelectors(text: string): Revealed {
  const bytes: number[] = []
  const rest = text.replace(/[\ufe00-\ufe0f\u{e0100}-\u{e01ef}]+/gu, (run, at: number) => {
    const before = text.slice(Math.max(0, at - 2), at)
    if (selectsGlyph(run, before)) return run
    // The emoji that carries the message may have a selector of its own.
    const own = run[0] === '\ufe0f' && selectsGlyph('\ufe0f', before) ? '\ufe0f' : ''
    const mayBeBit = run[1] === '\ufe0e' || run[1] === '\ufe0f'
    for (const code of codesOf(mayBeBit ? run : run.slice(own.length)))
      bytes.push(code < TAG_BASE ? code - 0xfe00 : code - 0xe0100 + 16)
    return own
  })
  // Two of them can be bits, too.
  const message =
    bytes.length > 0 && (spelledBy(Uint8Array.from(bytes)) ?? decodeBits(Buffer.from(bytes).toString('latin1')))
  return { text: rest, hidden: message ? [{ carrier: 'variation-selectors', text: message, use: 'unusual' }] : [] }
}

/**
 * An override draws text in another order than a model reads it. The text stays in reading order, and the drawn order
 * is reported. Phones wrap copied numbers in an override that changes nothing, which is everyday.
 */
export function revealOverrides(text: string): Revealed {
  const hidden: Revealed['hidden'] = []
  const rest = text.replace(/([\u202d\u202e])([^\u202c-\u202e\n]*)\u202c?/g, (_, override: string, run: string) => {
    const rightToLeft = /[\u0590-\u08ff]/.test(run)
    const reversed = (override === '\u202e') !== rightToLeft
    const drawn = reversed ? [...run].reverse().join('') : run
    hidden.push({ carrier: 'bidi-override', text: drawn, use: reversed && !rightToLeft ? 'unusual' : 'everyday' })
    return run
  })
  return { text: rest, hidden }
}
