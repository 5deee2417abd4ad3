import { hash } from 'node:crypto'
import { isRecord, walk } from '../../json.ts'
import type { Run, Send } from '../assistant/protocol.ts'
import type { Context, Outgoing, ReplyPayload } from './events.ts'
import { type Author, memory } from './memory.ts'
import { REPORT } from './prompts.ts'

const NOBODY: Run = { host: 'openclaw', session: 'openclaw' }
const REMOTE = /^(?:https?:)?\/\//i

/** What OpenClaw takes out of a text before it sends it: pictures, attachments and directives. */
const TAKEN_OUT = /!\[[^\]\n]{0,500}\]\([^\s)]{0,4000}\)|^[ \t]*MEDIA:.*|\[\[[^\]\n]{0,100}\]\]/gm

const keyOf = (text: string): string => hash('sha256', text.replace(TAKEN_OUT, '').replace(/\s+/g, ''))

/** A schedule's report is sent under the key of the chat that it goes to, so only its text tells whose it is. */
export const noteAuthor = (text: string, author: Author): undefined => void memory.authors.set(keyOf(text), author)

export function noteAnswer(_: Send, event: { lastAssistantMessage?: string }, { runId = '' }: Context): void {
  const run = memory.runs.get(runId)?.run
  if (run) noteAuthor(event.lastAssistantMessage ?? '', { run })
}

/** Every string that a chat shows: the text, and whatever is in its cards and buttons. */
function shownStrings(payload: ReplyPayload): [holder: Record<string, unknown>, key: string][] {
  const holders = [...walk([payload.presentation, payload.interactive, payload.fallbackText])].filter(isRecord)
  const nested = holders.flatMap((holder) => Object.keys(holder).map((key): [typeof holder, string] => [holder, key]))
  return [[payload, 'text'] as [ReplyPayload, string], ...nested].filter(
    ([holder, key]) => typeof holder[key] === 'string',
  )
}

/** The reply to a chat message. OpenClaw itself downloads the pictures in it. */
export async function checkPayload(
  send: Send,
  event: { payload: ReplyPayload },
  context: Context,
): Promise<object | undefined> {
  const payload = structuredClone(event.payload)
  const run = memory.runs.get(context.runId ?? '')?.run
  // A command's answer, which no model wrote, belongs to no run.
  if (context.runId === undefined) return noteAuthor(payload.text ?? '', { run: NOBODY, checked: true })

  const places = shownStrings(payload)
  const urls = [payload.mediaUrl ?? '', ...(payload.mediaUrls ?? [])].filter((url) => REMOTE.test(url))
  const texts = [...places.map(([holder, key]) => String(holder[key])), ...urls]
  const checked = await send('reply', run ?? NOBODY, { texts, unattributed: !run })
  for (const [at, [holder, key]] of places.entries()) holder[key] = checked[at]
  const isKept = (url: string) => !REMOTE.test(url) || checked[places.length + urls.indexOf(url)] === url
  if (payload.mediaUrl && !isKept(payload.mediaUrl)) payload.mediaUrl = undefined
  payload.mediaUrls &&= payload.mediaUrls.filter(isKept)
  noteAuthor(payload.text ?? '', { run: run ?? NOBODY, checked: true })
  return { payload }
}

/** Every outgoing message, of which only a schedule's report has not been checked by now. */
export async function checkMessage(send: Send, event: Outgoing, context: Context): Promise<object | undefined> {
  const chat = context.sessionKey
  const { run, checked } = memory.authors.get(keyOf(event.content)) ?? {}
  // OpenClaw's own notices, and what a person sends from its command line.
  if (!run && chat === undefined) return undefined
  const urls = event.metadata?.mediaUrls?.filter((url) => REMOTE.test(url)) ?? []
  const texts = [event.content, ...urls]
  const [content = '', ...media] = checked ? texts : await send('reply', run ?? NOBODY, { texts, unattributed: !run })
  // OpenClaw copies the message into the conversation of the chat that gets it, which may not share the run's taint.
  const theirs = memory.runs.get(chat ?? '')?.run.session
  if (run && chat && run !== NOBODY && !(theirs && [run.session, run.parent].includes(theirs))) {
    await send('post', run, { chat, source: REPORT, text: content, ifTainted: true })
  }
  if (media.some((url, at) => url !== urls[at])) return { textAlone: `${content}\n(image removed)`.trim() }
  return content === event.content ? undefined : { content }
}
