import { absorb, plainReading } from '../absorb.ts'
import { readAttachment } from '../attachment.ts'
import type { Hidden, ReadContext, Reader, Reading } from '../reading.ts'
import { hasSentence } from '../text/sentence.ts'
import { onlyInAlternative } from './alternative.ts'
import { messagesIn } from './mailbox.ts'
import { type Part, parseMail } from './mime.ts'
import { SavedPages } from './saved-page.ts'

const SHOWN_HEADERS = ['From', 'Reply-To', 'To', 'Cc', 'Bcc', 'Date', 'Subject']
/** Written by servers and programs on the way, and most of a header block. They are dropped. */
const TRANSPORT_HEADER =
  /^(?:(?:x-)?received(?:-spf)?|return-path|delivered-to|message-id|in-reply-to|references|mime-version|content-(?:type|transfer-encoding|disposition|id)|(?:arc-)?authentication-results|[\w-]*(?:-signature|-seal))$/

interface Job {
  context: ReadContext
  reading: Reading
  savedPages: SavedPages
  /** When to stop opening attachments, each of which could take a whole time limit. */
  deadline: number
}

function readHeaders({ headers }: Part, isTop: boolean, hidden: Hidden[]): string {
  const lines = new Map<string, string>()
  for (const [name, value] of headers) {
    const label = isTop ? SHOWN_HEADERS.find((shown) => shown.toLowerCase() === name) : undefined
    // A decoded header can hold a line break, with which a subject would forge a second sender.
    const text = value.replace(/[\r\n\u0085\u2028\u2029]+/g, ' ')
    if (label && !lines.has(label)) lines.set(label, `${label}: ${text}`)
    else if (!TRANSPORT_HEADER.test(name)) {
      hidden.push({
        carrier: 'mail-header',
        text: `${name}: ${text}`,
        use: hasSentence(text) ? 'everyday' : 'technical',
      })
    }
  }
  return SHOWN_HEADERS.flatMap((label) => lines.get(label) ?? []).join('\n')
}

const isBody = ({ type, isAttachment }: Part): boolean => /^text\/(?:plain|html)$/.test(type) && !isAttachment

/** A client shows the last version that it can (RFC 2046, section 5.1.4), and offers an invitation beside it. */
async function readAlternatives(versions: Part[], job: Job): Promise<string[]> {
  const chosen = versions.findLast((part) => isBody(part) || part.children.length > 0) ?? versions.at(-1)
  const [shown, unshown]: [string[], string[]] = [[], []]
  const before = job.reading.hidden.length
  for (const part of versions) {
    if (part === chosen || part.type === 'text/calendar') shown.push(await readPart(part, job))
    else {
      // Its links are not ones that a person sees. AMP and watch versions are HTML under another name.
      const aside = { ...job, reading: { ...job.reading, links: [] } }
      unshown.push(await readPart(/^text\/.*html$/.test(part.type) ? { ...part, type: 'text/html' } : part, aside))
    }
  }
  const alreadyTold = job.reading.hidden.slice(before).flatMap(({ text, use }) => (use === 'technical' ? [] : text))
  job.reading.hidden.push(...onlyInAlternative(unshown, [...shown, ...alreadyTold].join('\n')))
  return shown
}

const paragraphs = (texts: string[]): string =>
  texts
    .map((text) => text.trimEnd())
    .filter(Boolean)
    .join('\n\n')

/** What a person sees of a part. What they do not see is added to the job's reading. */
async function readPart(part: Part, job: Job): Promise<string> {
  const { type, children, content } = part
  const { context, reading, deadline } = job
  if (children.length > 0) {
    for (const child of children) readHeaders(child, false, reading.hidden)
    if (type === 'multipart/alternative') return paragraphs(await readAlternatives(children, job))
    const isSavedPage = type === 'multipart/related' && children[0]?.type === 'text/html' && children[0].location
    const isSaved = (child: Part) => isSavedPage && child.location && !child.isAttachment
    const texts = (await job.savedPages.read(children.filter(isSaved))).map((page) => absorb(reading, page))
    for (const child of children) if (!isSaved(child)) texts.push(await readPart(child, job))
    return paragraphs(texts)
  }
  // A multipart whose boundary never comes is shown as it stands.
  if (isBody(part) || type.startsWith('multipart/')) {
    const body = await context.readPart(content, type === 'text/html' ? type : 'text/plain')
    if (!body) reading.unread.push('The mail is forwarded too many times over to be read.')
    return absorb(reading, body)
  }
  const { label, part: attached } = await readAttachment(part, context, deadline)
  return paragraphs([label, absorb(reading, attached)])
}

/** Each raw message as a mail client shows it: the main headers, the body, then each attachment. */
export const readMail: Reader = async (input, context) => {
  const reading = plainReading()
  const deadline = performance.now() + context.limits.documentMs
  const job = { context, reading, savedPages: new SavedPages(context), deadline }
  const texts: string[] = []
  for (const raw of messagesIn(input, context.limits)) {
    if (texts.length > 0 && performance.now() > deadline) {
      reading.unread.push('The mailbox could not be read to its end in the time allowed.')
      break
    }
    const message = await parseMail(raw)
    texts.push(readHeaders(message, true, reading.hidden), await readPart(message, job))
  }
  reading.visible = paragraphs(texts)
  return reading
}
