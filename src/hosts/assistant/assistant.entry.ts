import * as z from 'zod/mini'
import { GloveboxError } from '../../errors.ts'
import { own } from '../../json.ts'
import type { AgentContext } from '../../server/methods.ts'
import { type Fields, name, validate } from '../../server/schemas.ts'
import { admitResult, checkReplies, decideCall } from './calls.ts'
import { admitArrival, beginRun, post, unpost } from './prompts.ts'
import type { Client, EventName, Events, Run } from './protocol.ts'
import { sweepNotes, type Visit, visitOf } from './visit.ts'

const HANDLERS: { [Name in EventName]: (visit: Visit, fields: Events[Name][0]) => Promise<Events[Name][1]> } = {
  prompt: beginRun,
  arrival: admitArrival,
  post,
  unpost,
  call: decideCall,
  answer: ({ session }, { id, answer }) => session().confirm(id, answer),
  result: admitResult,
  reply: checkReplies,
}

/** A run becomes a session's options, so it may hold these and no others. */
const eventSchema = z.strictObject({
  name: z.string(),
  run: z.strictObject({
    host: z.enum(['openclaw', 'hermes']),
    session: name,
    parent: z.optional(name),
    workspace: z.optional(z.string()),
    unattended: z.optional(z.boolean()),
  } satisfies Fields<Run>),
  fields: z.record(z.string(), z.unknown()),
})

/** Answers one event from OpenClaw's plugin or Hermes'. Runs in the server. */
export async function answer(request: { event: unknown; client: Client }, context: AgentContext): Promise<unknown> {
  const { name, run, fields } = validate(eventSchema, request.event)
  const handle = own<(visit: Visit, fields: never) => Promise<unknown>>(HANDLERS, name)
  if (!handle) throw new GloveboxError('ERR_USAGE', 'The plugin sent an event that this version does not know.')
  sweepNotes(context.home)
  return handle(visitOf(run, request.client, context), fields as never)
}
