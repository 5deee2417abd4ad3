import * as z from 'zod/mini'
import type { Config } from '../config/schema.ts'
import type { Guard, Session } from '../guard/api.ts'
import { packageVersion } from '../install.ts'
import * as schemas from './schemas.ts'

/** What a method may use. It has no `operator`, so that nothing on the agent's side can answer, clear or grant. */
export interface AgentContext {
  guard: Omit<Guard, 'operator' | 'close'>
  config: Config
  home: string
}

export interface Method<Schema extends z.ZodMiniType = z.ZodMiniType, Result = unknown> {
  summary: string
  params: Schema
  /** It only waits, so a server that is leaving cuts it short. */
  waits?: boolean
  run(params: z.output<Schema>, context: AgentContext): Promise<Result>
}

const inSession = z.strictObject({ session: schemas.name, options: z.optional(schemas.sessionOptions) })

function onSession<Shape extends z.core.$ZodShape, Result>(
  summary: string,
  shape: Shape,
  run: (session: Session, params: z.output<z.ZodMiniObject<Shape>>) => Promise<Result>,
) {
  return {
    summary,
    params: z.strictObject({ ...shape, ...inSession.shape }),
    run: (params: z.output<z.ZodMiniObject<Shape>> & z.output<typeof inSession>, { guard }: AgentContext) =>
      run(guard.session(params.session, params.options), params),
  }
}

const HOUR_MS = 3_600_000

/** The whole agent API. */
export const METHODS = {
  hello: {
    summary: 'Says which server answers. It fails if the guard cannot work.',
    params: z.strictObject({}),
    run: async () => ({ version: packageVersion(), pid: process.pid }),
  },
  hear: onSession("Records the user's own message.", { text: z.string() }, async (session, { text }) => {
    await session.hear(text)
    return null
  }),
  decide: onSession('Decides a tool call before it runs.', { call: schemas.call }, (session, { call }) =>
    session.decide(call),
  ),
  admit: onSession(
    "Scans a call's result, records its taint, and gives what the model may read.",
    { call: schemas.callResult },
    (session, { call }) => session.admit(call),
  ),
  checkReply: onSession(
    "Gives the agent's answer without the images and links that would leak.",
    { answer: z.string() },
    (session, { answer }) => session.checkReply(answer),
  ),
  wait: {
    waits: true,
    ...onSession(
      'Waits for a person to answer a parked request. Gives null if nobody did in time.',
      { request: schemas.name, timeoutMs: z.number().check(z.minimum(0), z.maximum(24 * HOUR_MS)) },
      async (session, { request, timeoutMs }) => (await session.wait(request, timeoutMs)) ?? null,
    ),
  },
  confirm: onSession(
    'Reports what the person told the host about a call decided with hostAsks. Gives whether it may now run.',
    { callId: schemas.name, answer: schemas.answer },
    (session, { callId, answer }) => session.confirm(callId, answer),
  ),
  review: onSession(
    "Scans and pins an MCP server's tool definitions and instructions.",
    { server: schemas.name, definitions: z.array(schemas.definition) },
    (session, { server, definitions }) => session.review(server, definitions),
  ),
  status: onSession("Gives the session's taint.", {}, (session) => session.status()),
} satisfies Record<string, Method>

export type MethodName = keyof typeof METHODS
export type ParamsOf<Name extends MethodName> = z.input<(typeof METHODS)[Name]['params']>
export type ResultOf<Name extends MethodName> = Awaited<ReturnType<(typeof METHODS)[Name]['run']>>
