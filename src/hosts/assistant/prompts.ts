import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { GloveboxError } from '../../errors.ts'
import { keyOf, textIn, writeWhole } from '../../files.ts'
import type { Admitted } from '../../guard/api.ts'
import { shortId } from '../../guard/digest.ts'
import { isOwner, standingOfPrompt } from '../../policy/owner.ts'
import { labelOf } from '../unwrapped.ts'
import type { Arrival, Events, Prompt } from './protocol.ts'
import { notesOf, type Visit } from './visit.ts'

/** A fork, a compaction or a time before setup: the model has it, and no record says what it held. */
const UNSEEN_PAST: Arrival = { source: 'an earlier conversation', text: '' }

/** The model gets an arrival whatever the guard says, so one that is quarantined must quarantine the session. */
const admit = ({ session }: Visit, { source, text, aside }: Arrival): Promise<Admitted> =>
  session({ unattended: false }).admit({ tool: source, result: text, aside })

export async function admitArrival(visit: Visit, arrival: Arrival): Promise<null> {
  if (arrival.sender !== undefined && isOwner(visit.config, arrival.sender)) return null
  const { withheld, text } = await admit(visit, arrival)
  if (withheld) throw new GloveboxError('ERR_INTERNAL', text)
  return null
}

const waitingIn = (visit: Visit, chat: string): string => notesOf(visit, `chat ${chat}`)

export async function post(visit: Visit, { chat, ifTainted, source, text }: Events['post'][0]): Promise<null> {
  if (ifTainted && (await visit.session().status()).taint === 'clean') return null
  // The latest from each source is enough: one taints as much as many.
  writeWhole(join(waitingIn(visit, chat), keyOf(source)), JSON.stringify({ source, text }))
  return null
}

export async function unpost(visit: Visit, { chat, source }: Events['unpost'][0]): Promise<null> {
  rmSync(join(waitingIn(visit, chat), keyOf(source)), { force: true })
  return null
}

async function admitWaiting(visit: Visit, chat: string): Promise<Admitted[]> {
  const folder = waitingIn(visit, chat)
  const admitted: Admitted[] = []
  for (const file of (existsSync(folder) ? readdirSync(folder) : []).map((name) => join(folder, name))) {
    const arrival: Arrival = JSON.parse(readFileSync(file, 'utf8'))
    rmSync(file)
    const result = await admit(visit, arrival)
    // This run is stopped, but the host keeps the text for the next, which must not start clean.
    if (result.withheld) writeWhole(file, JSON.stringify({ ...arrival, text: '' }))
    admitted.push(result)
  }
  return admitted
}

const sourceOf = ({ speaker }: Prompt): string =>
  speaker.kind === 'chat'
    ? `a chat with ${speaker.address}`
    : speaker.kind === 'unknown'
      ? 'an outside event'
      : 'a prompt'

export async function beginRun(given: Visit, prompt: Prompt): Promise<Events['prompt'][1]> {
  // The note names the guard's session for this conversation, which is a new one after each reset.
  const seen = join(notesOf(given), 'seen')
  const known = textIn(seen)
  const session = prompt.isReset ? `${given.run.session}-${shortId()}` : known || given.run.session
  const visit = given.movedTo(session)
  const { speaker, words, hasPast, canBlock, chat } = prompt
  const standing = standingOfPrompt(speaker, words, visit.config)
  // A question would go to whoever wrote, so with anyone but the owner there is nobody to ask.
  const unattended = visit.run.unattended === true || speaker.kind === 'schedule' || standing === 'external'

  if (hasPast && known === undefined && visit.run.parent === undefined) await admitArrival(visit, UNSEEN_PAST)
  const admitted = chat ? await admitWaiting(visit, chat) : []
  for (const arrival of prompt.arrivals) admitted.push(await admit(visit, arrival))
  writeWhole(seen, session)

  const tool = sourceOf(prompt)
  if (standing === 'user') {
    if (words !== '') await visit.session().hear(words)
  } else if (standing === 'instruction') admitted.push(await admit(visit, { source: tool, text: words, aside: true }))
  // A host that can drop a stranger's hostile message does, so that it cannot disable a conversation that is shared.
  else admitted.push(await visit.session({ unattended: canBlock }).admit({ tool, result: words }))

  const labels = admitted.filter(({ external }) => external).map((it) => labelOf("part of this turn's prompt", it))
  const blocked = admitted.find(({ withheld }) => withheld)?.text
  return { session, unattended, context: [...new Set(labels)].join('\n'), ...(blocked && { blocked }) }
}
