import type { Hidden } from '../content/reading.ts'
import { excerpt } from '../printable.ts'
import { stripMarkers } from './markers.ts'
import type { Verdict } from './verdict.ts'

/** The most concealed text that the model is given. All of it is examined, and all of it is in the report. */
export const FENCE_CHARS = 20_000

/** The least that a cause gets, however many there are to share the fence. */
const CAUSE_CHARS = 1000
const ATTRIBUTE_CHARS = 300

/**
 * Concealed text under the name of its carrier. The passages that caused the verdict get their room first, and the
 * rest follows in the order of the document. Code and bare values appear only where they are such a cause.
 */
export function fence(hidden: Hidden[], causes: Verdict['causes']): string {
  const carriers = new Map<string, string[]>()
  const given = new Set<string>()
  let [room, omitted] = [FENCE_CHARS, 0]
  const add = (carrier: string, text: string, most: number) => {
    if (given.has(text)) return
    given.add(text)
    const part = text.slice(0, Math.max(0, Math.min(most, room))).toWellFormed()
    omitted += text.length - part.length
    if (part === '') return
    room -= part.length + 1
    const parts = carriers.get(carrier) ?? []
    carriers.set(carrier, parts)
    parts.push(part)
  }
  const share = Math.max(CAUSE_CHARS, Math.floor(FENCE_CHARS / causes.length) - 1)
  for (const { piece, passage } of causes) {
    add(piece.carrier, piece.use !== 'technical' && piece.text.length <= share ? piece.text : passage, share)
  }
  for (const { carrier, text, use } of hidden) if (use !== 'technical') add(carrier, text, room)

  // Joining and cutting can bring the halves of a marker together, so the result is stripped once more.
  const blocks = [...carriers].map(
    ([carrier, parts]) =>
      `<concealed_text carrier="${carrier}">\n${stripMarkers(parts.join('\n'), [])}\n</concealed_text>`,
  )
  if (omitted > 0) blocks.push(`<concealed_text omitted="${omitted} characters" limit="${FENCE_CHARS}"/>`)
  return blocks.join('\n')
}

/** A source can be a URL or a file name that a stranger chose. */
const attribute = (name: string, value: string): string =>
  ` ${name}="${excerpt(stripMarkers(value.slice(0, ATTRIBUTE_CHARS * 2), []), ATTRIBUTE_CHARS).replace(/["<>＂＜＞“”]/g, encodeURIComponent)}"`

/** Neither `content` nor `fenced` can close or imitate these tags, since every spelling of them is a marker. */
export function envelope(attributes: Record<string, string | undefined>, content: string, fenced: string): string {
  const opening = Object.entries(attributes).map(([name, value]) => (value === undefined ? '' : attribute(name, value)))
  return `<external_content${opening.join('')}>\n${content}\n${fenced && `${fenced}\n`}</external_content>`
}

/** The fence in an envelope, or nothing. */
export function fenceIn(wrapped: string): string {
  const start = wrapped.indexOf('\n<concealed_text ')
  return start === -1 ? '' : wrapped.slice(start + 1, wrapped.lastIndexOf('\n'))
}
