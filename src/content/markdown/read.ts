import { plainReading } from '../absorb.ts'
import { decodeText } from '../decode.ts'
import type { Reader } from '../reading.ts'
import { maskCode } from './code.ts'
import { readElements } from './elements.ts'
import { applyEdits, blank } from './spans.ts'
import { comments, undrawnIn } from './undrawn.ts'

/** Markdown as it is written, less what a renderer would not draw. Code hides nothing, whatever tags it holds. */
export const readMarkdown: Reader = async (input, context) => {
  const source = decodeText(input, context.charset)
  const reading = plainReading()
  const prose = maskCode(source)
  const remarks = [...comments(prose)]
  const masked = applyEdits(
    prose,
    remarks.map(({ start, end }) => ({ start, end, text: blank(prose.slice(start, end)) })),
  )
  const undrawn = [...remarks, ...undrawnIn(source, masked)]
  for (const { carrier, inner } of undrawn) {
    reading.hidden.push({ carrier, text: source.slice(inner.start, inner.end), use: 'everyday' })
  }
  const edits = await readElements(source, masked, context, reading)
  reading.visible = applyEdits(source, [...edits, ...undrawn.map(({ start, end }) => ({ start, end, text: '' }))])
  return reading
}
