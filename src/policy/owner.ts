import type { PolicyConfig } from './config.ts'
import { checkReply } from './reply.ts'
import type { Situation } from './situation.ts'

/** What the config says about an assistant that people reach by chat, and that runs on a schedule. */
export interface AssistantConfig extends PolicyConfig {
  /** The owner on each chat service, as `CHANNEL:ID`. */
  owner?: readonly string[] | undefined
  /** Scheduled prompts that a person has pinned. */
  schedules?: readonly string[] | undefined
}

/** Who began a run. */
export type Speaker =
  /** Someone at the host's own terminal, or signed in to it as its operator. */
  | { kind: 'operator' }
  /** The sender of a chat message, as its service authenticated them. */
  | { kind: 'chat'; address: string }
  | { kind: 'schedule' }
  /** The host itself, with a sub-agent's task or report, or a notice. */
  | { kind: 'host' }
  /** A webhook, another agent, or anything that the host does not account for. */
  | { kind: 'unknown' }

/** `user` vouches. An `instruction` neither vouches nor taints, as with memory and skills. `external` taints. */
export type Standing = 'user' | 'instruction' | 'external'

export const isOwner = ({ owner }: AssistantConfig, address: string): boolean => owner?.includes(address) === true

const spaced = (text: string): string => text.trim().replace(/\s+/g, ' ')

/** Only the whole prompt counts: one more word can turn "do not pay" around, and an agent can edit its schedules. */
const isPinned = ({ schedules }: AssistantConfig, prompt: string): boolean =>
  schedules?.some((pinned) => spaced(pinned) === spaced(prompt)) === true

/** What a run's prompt counts as. */
export function standingOfPrompt(speaker: Speaker, prompt: string, config: AssistantConfig): Standing {
  switch (speaker.kind) {
    case 'operator':
      return 'user'
    case 'chat':
      return isOwner(config, speaker.address) ? 'user' : 'external'
    case 'schedule':
      return isPinned(config, prompt) ? 'user' : 'instruction'
    case 'host':
      return 'instruction'
    case 'unknown':
      return 'external'
  }
}

/**
 * Whether the call is the agent's answer: a chat message to the owner alone, with nothing in it that a chat window
 * would load. The agent could say the same in a reply, so no taint holds it back.
 */
export function isAnswer({ call: { label, args, acts }, state, config }: Situation): boolean {
  if (label?.effect !== 'message' || !label.chat || args.unknown.length + args.item.length > 0) return false
  return (
    args.destination.length > 0 &&
    args.destination.every((address) => isOwner(config, address)) &&
    acts.every(({ kind }) => kind === 'message' || kind === 'read') &&
    [...args.text, ...args.title].every((text) => checkReply(text, state, config) === text)
  )
}
