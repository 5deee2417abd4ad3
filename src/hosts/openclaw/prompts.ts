import type { Speaker } from '../../policy/owner.ts'
import type { Prompt, Run, Send } from '../assistant/protocol.ts'
import { splitPrompt } from '../assistant/words.ts'
import { type AgentRun, addressOf, type Context, type Dispatch } from './events.ts'
import { type Known, memory } from './memory.ts'
import { surroundingsOf } from './surroundings.ts'

export const REPORT = "another run's report"

/** What follows a schedule's own text. */
const CLOCK = /\nCurrent time: [^\n]*\nReference UTC: /
const CRON_PREFIX = /^\[cron:[^\n]*?\] /

/** OpenClaw labels each block that it adds to a message. These two hold only this chat's own details and turns. */
const ADDED_BLOCK = /(?:^|\\n|\n|")([^"\n\\]{1,100}) ⟦openclaw:ctx⟧/g
const OWN_BLOCK = /Conversation info:$|^Conversation context \(/

/** Someone else's words that come with a chat message. They are kept until its run begins, since that may be a new session. */
export async function noteMessage(send: Send, message: Dispatch): Promise<undefined> {
  const { content, channel = '', sessionKey: chat, senderId, replyToBody, isGroup = false } = message
  if (!chat) return
  const sender = addressOf(channel, senderId ?? '')
  memory.inbound.set(sender, { typed: [...(memory.inbound.get(sender)?.typed ?? []).slice(-7), content], isGroup })
  const earlier = memory.runs.get(chat)?.run
  const run = earlier ?? { host: 'openclaw', session: chat }
  if (replyToBody) await send('post', run, { chat, source: 'a quoted message', text: replyToBody })
  if (isGroup) await send('post', run, { chat, source: 'a group chat', text: '' })
  if (!earlier || !senderId || channel === 'webchat') return
  // A message can be steered into a run that is under way, with no hook of its own.
  await send('arrival', earlier, { source: `a chat with ${sender}`, text: '', sender })
}

export function noteSubagent(_: Send, child: { childSessionKey: string }, { requesterSessionKey = '' }: Context): void {
  memory.parents.set(child.childSessionKey, memory.runs.get(requesterSessionKey)?.run)
}

/** `subagent_spawned` can come after the child has begun, and never comes for one that is `visible`. */
function parentOf({ record }: AgentRun, { sessionKey = '' }: Context): Run | undefined {
  const parent = memory.parents.get(sessionKey) ?? memory.runs.get(record?.spawnedBy ?? '')?.run
  memory.parents.set(sessionKey, parent)
  return parent
}

/** A reset also drops the reports that OpenClaw had queued for the conversation. */
export async function noteReset(send: Send, _event: unknown, { sessionKey: chat }: Context): Promise<void> {
  if (!chat) return
  memory.resets.add(chat)
  await send('unpost', { host: 'openclaw', session: chat }, { chat, source: REPORT })
}

function speakerOf({ prompt, senderId, senderIsOwner }: AgentRun, context: Context, parent: Run | undefined): Speaker {
  const { trigger, channel, sessionKey = '', inputProvenance: origin } = context
  if (/(?:^|:)hook:/.test(sessionKey)) return { kind: 'unknown' }
  if (trigger === 'cron') return { kind: CRON_PREFIX.test(prompt) ? 'schedule' : 'unknown' }
  if (trigger === 'heartbeat') return { kind: 'schedule' }
  if (trigger === 'memory' || origin?.kind === 'internal_system') return { kind: 'host' }
  if (origin?.kind === 'inter_session') {
    const from = memory.runs.get(origin.sourceSessionKey ?? '')?.run
    // Only between a parent and its sub-agent is the taint shared already.
    const isKin =
      from &&
      (from.session === parent?.session || (from.parent && from.parent === memory.runs.get(sessionKey)?.run.session))
    return { kind: isKin ? 'host' : 'unknown' }
  }
  if (senderId && channel && channel !== 'webchat') return { kind: 'chat', address: addressOf(channel, senderId) }
  if (parent) return { kind: 'host' }
  return { kind: senderIsOwner === true ? 'operator' : 'unknown' }
}

/** The schedule's own text. It is cut at the last clock line, so that one that imitates a clock line is not pinned. */
function scheduledText(prompt: string, { inputProvenance }: Context): string {
  const prefix = `${inputProvenance?.sourcePromptPrefix} `
  const body = prompt.startsWith(prefix) ? prompt.slice(prefix.length) : prompt.replace(CRON_PREFIX, '')
  const pieces = body.split(CLOCK)
  return pieces.length === 2 ? (pieces[0] ?? '') : body
}

function saidIn(event: AgentRun, context: Context, speaker: Speaker): Pick<Prompt, 'words' | 'arrivals'> {
  const { prompt, added = '' } = event
  if (speaker.kind === 'schedule') return { words: scheduledText(prompt, context), arrivals: [] }
  if (speaker.kind !== 'chat') return { words: prompt, arrivals: [] }
  const blocks = [...String(added).matchAll(ADDED_BLOCK)]
    .map(([, label = '']) => label)
    .filter((it) => !OWN_BLOCK.test(it))
  const isForwarded = blocks.some((label) => label.startsWith('Forwarded')) || prompt.startsWith('[Forwarded from')
  const { words, arrivals } = splitPrompt(prompt, isForwarded ? [] : (memory.inbound.get(speaker.address)?.typed ?? []))
  return {
    words,
    arrivals: blocks.length > 0 ? [...arrivals, { source: 'a quoted or attached text', text: '' }] : arrivals,
  }
}

/** Tells the guard how a run begins. */
export async function beginRun(send: Send, event: AgentRun, context: Context): Promise<object> {
  const { runId = '', sessionId, sessionKey: chat, channel, chatId } = context
  const parent = parentOf(event, context)
  const surroundings = surroundingsOf(event, context)
  const { workspace } = surroundings
  const speaker = speakerOf(event, context, parent)
  // The host's own prompts go on with the work of an earlier run, and have whoever that had.
  const inherited = speaker.kind === 'host' ? (parent ?? memory.runs.get(chat ?? '')?.run)?.unattended : undefined
  const run = { host: 'openclaw', session: sessionId ?? chat ?? runId, parent: parent?.session, workspace } as const
  // Both must hold: a reset can carry messages over, and a heartbeat can leave them out.
  const isEmpty = event.roles.length === (event.added === undefined ? 0 : 1)
  const isReset = memory.resets.delete(chat ?? '') && isEmpty && context.trigger === 'user'
  const { session, unattended, blocked } = await send(
    'prompt',
    { ...run, unattended: inherited },
    {
      speaker,
      chat,
      isReset,
      canBlock: true,
      ...saidIn(event, context, speaker),
      hasPast: event.roles.some((role) => role !== 'custom' && role !== 'user'),
    },
  )
  // On some services a private chat has an id other than its person's.
  const isPrivate = speaker.kind === 'chat' && memory.inbound.get(speaker.address)?.isGroup === false
  const here = isPrivate ? speaker.address : channel && chatId && addressOf(channel, chatId)
  for (const key of [runId, chat])
    if (key) memory.runs.set(key, { run: { ...run, session, unattended }, channel, here, surroundings })
  return blocked ? { outcome: 'block', reason: blocked, message: blocked } : { outcome: 'pass' }
}

/** The run that a call or a result belongs to. If no hook showed how it began, it starts out tainted. */
export async function runOf(send: Send, { runId, sessionId, sessionKey }: Context): Promise<Known> {
  const known = memory.runs.get(runId ?? '')
  if (known) return known
  const run = { host: 'openclaw', session: sessionId ?? sessionKey ?? 'openclaw' } as const
  await send('arrival', run, { source: 'a prompt that went unrecorded', text: '' })
  if (runId) memory.runs.set(runId, { run })
  return { run }
}
