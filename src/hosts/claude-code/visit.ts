import { join } from 'node:path'
import * as z from 'zod/mini'
import type { Config } from '../../config/schema.ts'
import type { Places } from '../../effects/acts.ts'
import { keyOf } from '../../files.ts'
import type { Session, SessionOptions } from '../../guard/api.ts'
import { settingOf } from '../../guard/setting.ts'
import { emptyState } from '../../policy/state.ts'
import { groupFolder } from '../../sandbox/confine/job.ts'
import type { AgentContext } from '../../server/methods.ts'
import { name, validate } from '../../server/schemas.ts'
import type { Client } from './events.ts'

const text = z.optional(z.string())

/** Claude Code adds fields from one version to the next, so others are ignored. */
const eventSchema = z.object({
  hook_event_name: z.string(),
  session_id: name,
  cwd: text,
  transcript_path: text,
  agent_id: text,
  source: text,
  reason: text,
  prompt: text,
  file_path: text,
  tool_name: text,
  tool_use_id: z.optional(name),
  tool_input: z.optional(z.unknown()),
  tool_response: z.optional(z.unknown()),
  error: text,
})

export type HookEvent = z.output<typeof eventSchema>

/** One event, with all that a handler needs. */
export interface Visit {
  event: HookEvent
  client: Client
  config: Config
  home: string
  /** The server runs as the agent's own user, so it may use the files that the event names. */
  isLocal: boolean
  /** Where the adapter keeps what it must remember of this session. */
  notes: string
  /** The folder of the session's confined commands. */
  group: string
  session(more?: SessionOptions): Session
  places(): Promise<Places>
}

export const sessionsFolder = (home: string): string => join(home, 'claude-code', 'sessions')

export const notesFolder = (home: string, session: string): string => join(sessionsFolder(home), keyOf(session))

export function visitOf(request: { event: unknown; client: Client }, { guard, config, home }: AgentContext): Visit {
  const { client } = request
  const event = validate(eventSchema, request.event)
  const options = { host: 'claude-code', workspace: client.project ?? event.cwd, userHome: client.userHome }
  return {
    event,
    client,
    config,
    home,
    isLocal: client.home === home,
    notes: notesFolder(home, event.session_id),
    group: groupFolder(home, event.session_id),
    session: (more) => guard.session(event.session_id, { ...options, ...more }),
    places: async () => (await settingOf({ home, config }, emptyState(), options)).places,
  }
}
