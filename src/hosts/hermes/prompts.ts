import type { Speaker } from '../../policy/owner.ts'
import type { Prompt } from '../assistant/protocol.ts'
import { splitPrompt } from '../assistant/words.ts'

/** What the shim gathers at `pre_llm_call`. */
export interface Turn {
  session: string
  parent?: string | null
  workspace?: string | null
  platform: string
  sender: string
  message: string
  hasPast: boolean
  /** The guard could not be told of an earlier prompt in this session. */
  missed: boolean
  /** The background tasks that this conversation has started. */
  tasks: string[]
  /** The sender's latest chat messages, as they arrived. */
  inbound: { text: string; forwarded: boolean }[]
  /** The schedule that began the run. `collects` says that a script's or another job's output is in the message. */
  job?: { prompt: string; collects: boolean } | null
  /** A task from the board, which other agents write to. */
  isWorker: boolean
  /** Its parent has nobody to ask. */
  unattended: boolean
}

const TERMINALS = ['cli', 'tui', 'desktop', 'acp']
const OWN_AGENTS = ['subagent', 'curator']

/** How Hermes begins what it submits as a prompt by itself: notices, reports, skills, goals and its own reviews. */
const OWN_PROMPT =
  /^(?:\[(?:IMPORTANT: |ASYNC DELEGATION |Continuing toward |System note: )|Review the conversation above)/

/** A notice holds a background task's output, and comes to the chat even if `/new` has emptied it since. */
const NOTICE_OF = /^\[(?:IMPORTANT: Background process |ASYNC DELEGATION [A-Z ]{1,20}— )(\w+)/gm

/** Where it appends the files and pages that a message mentions with `@`. */
const ATTACHED = /\n\n--- (?:Context Warnings|Attached Context) ---\n/

type Said = Pick<Prompt, 'speaker' | 'words' | 'arrivals'>

const whole = (kind: Exclude<Speaker['kind'], 'chat'>, words: string): Said => ({
  speaker: { kind },
  words,
  arrivals: [],
})

function scheduled({ job, message }: Turn): Said {
  if (!job) return { ...whole('schedule', ''), arrivals: [{ source: 'an unknown schedule', text: message }] }
  const arrivals = job.collects ? [{ source: "a schedule's script", text: message }] : []
  return { ...whole('schedule', job.prompt), arrivals }
}

function saidIn(turn: Turn): Said {
  const { platform, sender, message, inbound } = turn
  if (platform === 'cron') return scheduled(turn)
  if (turn.isWorker) return whole('unknown', message)
  if (OWN_AGENTS.includes(platform)) return whole(platform === 'curator' || turn.parent ? 'host' : 'unknown', message)

  const [own = '', ...attached] = message.split(ATTACHED)
  const attachments = attached.map((text) => ({ source: 'an attached file or page', text }))
  if (TERMINALS.includes(platform)) {
    return { ...whole(OWN_PROMPT.test(message) ? 'host' : 'operator', own), arrivals: attachments }
  }
  if (sender === '') return whole('unknown', message)
  const typed = inbound.flatMap(({ text, forwarded }) => (forwarded ? [] : [text]))
  const isForwarded = inbound.some(({ text, forwarded }) => forwarded && message.includes(text))
  // The speaker stays the sender, so that a guest gains nothing by imitating one of Hermes' own prompts.
  const speaker = { kind: 'chat', address: `${platform}:${sender}` } as const
  if (OWN_PROMPT.test(message) && !isForwarded)
    return { speaker, words: '', arrivals: [{ source: 'a notice', text: own, aside: true }, ...attachments] }
  const { words, arrivals } = splitPrompt(own, typed)
  return { speaker, words, arrivals: [...arrivals, ...attachments] }
}

export function promptOf(turn: Turn): Prompt {
  const { arrivals, ...said } = saidIn(turn)
  const missed = turn.missed ? [{ source: 'a prompt that went unrecorded', text: '' }] : []
  const isForeign = [...turn.message.matchAll(NOTICE_OF)].some(([, task = '']) => !turn.tasks.includes(task))
  const foreign = isForeign ? [{ source: 'a task of an earlier conversation', text: '' }] : []
  return { ...said, arrivals: [...missed, ...foreign, ...arrivals], hasPast: turn.hasPast, canBlock: false }
}
