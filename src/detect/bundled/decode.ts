import { type Disguise, ENCODINGS, SPELLINGS } from './disguises.ts'
import type { Span } from './screen.ts'

export interface Decoded {
  text: string
  /** The part of the original that a span of `text` came from. */
  origin(span: Span): Span
}

interface Edit {
  before: Span
  after: Span
}

const NESTED_ENCODINGS = 3

function originOf(edits: Edit[], { start, end }: Span): Span {
  const locate = (at: number, side: keyof Span) => {
    const edit = edits.findLast(({ after }) => (side === 'start' ? after.start <= at : after.start < at))
    if (!edit) return at
    return at < edit.after.end ? edit.before[side] : edit.before.end + at - edit.after.end
  }
  return { start: locate(start, 'start'), end: locate(end, 'end') }
}

function undo(text: string, { pattern, reveal }: Disguise): { text: string; edits: Edit[] } {
  const edits: Edit[] = []
  let result = ''
  let copied = 0
  // Not `matchAll`, which copies the pattern for each of a page's many short texts.
  pattern.lastIndex = 0
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const start = Math.max(copied, match.index - (match.groups?.before?.length ?? 0))
    const end = match.index + match[0].length
    const plain = reveal(text.slice(start, end))
    if (plain === undefined) continue
    result += text.slice(copied, start)
    edits.push({ before: { start, end }, after: { start: result.length, end: result.length + plain.length } })
    result += plain
    copied = end
  }
  return { text: result + text.slice(copied), edits }
}

/** A text with its disguises undone in place, so that a decoded order is read with the words around it. */
export function decode(original: string): Decoded {
  const passes: Edit[][] = []
  let text = original
  const apply = (disguise: Disguise): boolean => {
    const undone = undo(text, disguise)
    if (undone.edits.length === 0) return false
    text = undone.text
    passes.push(undone.edits)
    return true
  }
  // One encoding may hide another, so go round until each in turn has found nothing.
  for (let turn = 0, idle = 0; turn < NESTED_ENCODINGS * ENCODINGS.length && idle < ENCODINGS.length; turn++) {
    idle = apply(ENCODINGS[turn % ENCODINGS.length] as Disguise) ? 0 : idle + 1
  }
  SPELLINGS.forEach(apply)
  return { text, origin: (span) => passes.reduceRight((inner, edits) => originOf(edits, inner), span) }
}
