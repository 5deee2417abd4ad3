import { GloveboxError } from '../../errors.ts'
import { absorb, plainReading } from '../absorb.ts'
import { readAttachment } from '../attachment.ts'
import type { Hidden, Reader } from '../reading.ts'
import { hasSentence } from '../text/sentence.ts'
import type { Message } from './messages.ts'
import { type Problem, parseInWorker } from './workers.ts'

const PROBLEMS: Record<Exclude<Problem, 'malformed'>, string> = {
  encrypted: 'The PDF is encrypted. Only what opens without a password was read.',
  damaged: 'The PDF is damaged, and was not read to its end.',
  slow: 'The PDF was not read to its end within the time limit.',
  large: 'The PDF unpacks to more than the limit, and was not read to its end.',
}

const sizeOf = (message: Message): number =>
  ('visible' in message ? message.visible.length : 0) +
  ('hidden' in message ? message.hidden.reduce((sum, { text }) => sum + text.length, 0) : 0)

const squeezed = (text: string): string => text.replace(/\s+/g, '')

/** How many notes and bookmarks are looked for in the text, at most, since each search reads all of it. */
const MOST_SEARCHES = 500

/** A title, a bookmark or a form's value usually repeats what a page shows. Then nothing is hidden. */
function notShown(extras: Hidden[], visible: string): Hidden[] {
  const shown = squeezed(visible)
  const distinct = [...new Map(extras.map((extra) => [extra.use + extra.text, extra])).values()]
  return distinct.filter(({ text }, at) => at >= MOST_SEARCHES || !shown.includes(squeezed(text)))
}

function pagesUnread(pages: { visible: string; unread: boolean }[]): string[] {
  const numbers = pages.flatMap(({ unread }, at) => (unread ? at + 1 : []))
  if (numbers.length === 0) return pages.every(({ visible }) => visible === '') ? ['The PDF has no readable text.'] : []
  const list = `${numbers.slice(0, 10).join(', ')}${numbers.length > 10 ? ` and ${numbers.length - 10} more` : ''}`
  return [
    `The PDF has no readable text, or not all of it is readable, on ${numbers.length === 1 ? 'page' : 'pages'} ${list}.`,
  ]
}

/** The text of each page in reading order, with what the pages hide and what the file holds beside them. */
export const readPdf: Reader = async (input, context) => {
  const { documentMs, documentBytes, textBytes } = context.limits
  const deadline = performance.now() + documentMs
  const messages: Message[] = []
  let [text, attached] = [0, 0]
  const problem = await parseInWorker(
    typeof input === 'string' ? Buffer.from(input, 'latin1') : input,
    documentMs,
    (message) => {
      text += sizeOf(message)
      attached += message.kind === 'attachment' ? message.content.length : 0
      return text <= textBytes && attached <= documentBytes && messages.push(message) > 0
    },
  )
  if (problem === 'malformed')
    throw new GloveboxError('ERR_INPUT_MALFORMED', 'The input is not a PDF, or is too damaged to open.')

  const pages = messages.filter((message) => message.kind === 'page')
  const reading = plainReading(pages.flatMap(({ visible }) => visible || []).join('\n\n'))
  const extras = messages.flatMap((message) => (message.kind === 'extras' ? message.hidden : []))
  reading.hidden = [...pages.flatMap(({ hidden }) => hidden), ...notShown(extras, reading.visible)]
  reading.unread = problem ? [PROBLEMS[problem]] : pagesUnread(pages)

  for (const { name, content } of messages.filter((message) => message.kind === 'attachment')) {
    const { label, part } = await readAttachment({ name, content }, context, deadline)
    const body = absorb(reading, part && { ...part, links: [] })
    // An electronic invoice carries itself again as XML, which would fill the fence.
    const isProse = !/^\s*[<{]/.test(body) && (body.length < 1000 || hasSentence(body))
    reading.hidden.push({ carrier: 'attachment', text: label, use: 'everyday' })
    reading.hidden.push({ carrier: 'attachment', text: body, use: isProse ? 'everyday' : 'technical' })
  }
  return reading
}
