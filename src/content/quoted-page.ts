import { absorb, plainReading } from './absorb.ts'
import { decodeText } from './decode.ts'
import { pageStart } from './guess.ts'
import type { Reader } from './reading.ts'

/** Text above a whole page. The page runs to the end, since a browser draws what follows `</html>` as part of it. */
export const readQuotedPage: Reader = async (input, { readPart }) => {
  const text = decodeText(input)
  const start = pageStart(text)
  const reading = plainReading()
  reading.visible =
    absorb(reading, await readPart(text.slice(0, start), 'text/markdown')) +
    absorb(reading, await readPart(text.slice(start), 'text/html'))
  return reading
}
