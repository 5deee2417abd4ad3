import { pathToFileURL } from 'node:url'
import * as z from 'zod/mini'
import type { Config } from '../config/schema.ts'
import type { Guard, SessionOptions } from '../guard/api.ts'
import { packageFile, packageVersion } from '../install.ts'
import { DAY_MS } from '../time.ts'
import * as results from './results.ts'
import * as schemas from './schemas.ts'

export interface Caller {
  /** It is another OS user, who must not borrow this process's rights. */
  isOtherUser?: boolean
  /** Aborts once it has hung up. */
  gone?: AbortSignal | undefined
}

/** What a method may use. It has no `operator`, so that nothing on the agent's side can answer, clear or grant. */
export interface AgentContext extends Caller {
  guard: Omit<Guard, 'operator' | 'close'>
  config: Config
  home: string
}

export interface Method<Schema extends z.ZodMiniType = z.ZodMiniType, Result = unknown> {
  summary: string
  params: Schema
  result: z.ZodMiniType<NoInfer<Result>>
  /** It only waits, so a server that is leaving cuts it short. */
  waits?: boolean
  /** It reads this machine's files for the caller, so it is not served over HTTP. */
  socketOnly?: boolean
  /** One of a few fixed words for a result, for logs and metrics. */
  outcome?(result: NoInfer<Result>): string
  run(params: z.output<Schema>, context: AgentContext): Promise<Result>
}

const method = <Schema extends z.ZodMiniType, Result>(definition: Method<Schema, Result>) => definition

const inSession = { session: schemas.name, options: z.optional(schemas.sessionOptions) }

const sessionOf = (params: { session: string; options?: SessionOptions | undefined }, { guard }: AgentContext) =>
  guard.session(params.session, params.options)

/** Another user's word that a person said yes is taken only if the policy says so. Else questions wait for the operator. */
const hostMayAsk = ({ isOtherUser, config }: AgentContext): boolean => !isOtherUser || config.hostApprovals === true

/** The whole agent API. The socket, the HTTP routes, their OpenAPI description and the client's types come from it. */
export const METHODS = {
  hello: method({
    summary: 'Says which server answers. It fails if the guard cannot start.',
    params: z.strictObject({}),
    result: z.object({ version: z.string(), pid: z.int() }),
    run: async () => ({ version: packageVersion(), pid: process.pid }),
  }),
  hear: method({
    summary: "Records the user's own message. Never pass text that a tool or a model wrote.",
    params: z.strictObject({ ...inSession, text: z.string() }),
    result: z.null(),
    run: (params, context) =>
      sessionOf(params, context)
        .hear(params.text)
        .then(() => null),
  }),
  decide: method({
    summary: 'Decides a tool call before it runs.',
    params: z.strictObject({ ...inSession, call: schemas.call }),
    result: results.decision,
    run: (params, context) =>
      sessionOf(params, context).decide(hostMayAsk(context) ? params.call : { ...params.call, hostAsks: false }),
    outcome: ({ outcome }) => outcome,
  }),
  admit: method({
    summary: "Scans a call's result, records its taint, and gives what the model may read.",
    params: z.strictObject({ ...inSession, call: schemas.callResult }),
    result: results.admitted,
    run: (params, context) => sessionOf(params, context).admit(params.call),
    outcome: ({ withheld, trust }) => (withheld ? 'withheld' : trust),
  }),
  checkReply: method({
    summary: "Gives the agent's answer without the images and links that would leak.",
    params: z.strictObject({ ...inSession, answer: z.string() }),
    result: z.string(),
    run: (params, context) => sessionOf(params, context).checkReply(params.answer),
  }),
  wait: method({
    summary: 'Waits for a person to answer a parked request, and gives null if nobody did. After a yes, decide again.',
    params: z.strictObject({
      ...inSession,
      request: schemas.name,
      timeoutMs: z.number().check(z.minimum(0), z.maximum(DAY_MS)),
    }),
    result: z.nullable(schemas.answer),
    waits: true,
    run: async (params, context) =>
      (await sessionOf(params, context).wait(params.request, params.timeoutMs, context.gone)) ?? null,
  }),
  confirm: method({
    summary: 'Reports what the person told the host about a call decided with hostAsks. Gives whether it may now run.',
    params: z.strictObject({ ...inSession, callId: schemas.name, answer: schemas.answer }),
    result: z.boolean(),
    run: async (params, context) =>
      hostMayAsk(context) && sessionOf(params, context).confirm(params.callId, params.answer),
  }),
  review: method({
    summary: "Scans and pins an MCP server's tool definitions and instructions.",
    params: z.strictObject({ ...inSession, server: schemas.name, definitions: z.array(schemas.definition) }),
    result: results.reviews,
    run: (params, context) => sessionOf(params, context).review(params.server, params.definitions),
  }),
  status: method({
    summary: "Gives the session's taint.",
    params: z.strictObject(inSession),
    result: results.status,
    run: (params, context) => sessionOf(params, context).status(),
  }),
  hook: method({
    summary: "Answers one event from a host's hook.",
    params: z.strictObject({
      host: z.enum(['claude-code', 'assistant']),
      event: z.record(z.string(), z.unknown()),
      client: z.record(z.string(), z.string()),
    }),
    result: z.unknown(),
    socketOnly: true,
    async run({ host, ...request }, context): Promise<unknown> {
      // An adapter reads and writes the files that an event names for a client that shares its home. Anyone can claim to.
      if (context.isOtherUser) request.client.home = ''
      // Each host's adapter is an entry of its own, loaded at its first event.
      const adapter = await import(pathToFileURL(packageFile(`dist/${host}.entry.js`)).href)
      return adapter.answer(request, context)
    },
  }),
}

export const HTTP_METHODS = Object.entries<Method>(METHODS).filter(([, { socketOnly }]) => !socketOnly)

export type MethodName = keyof typeof METHODS
export type ParamsOf<Name extends MethodName> = z.input<(typeof METHODS)[Name]['params']>
export type ResultOf<Name extends MethodName> = Awaited<ReturnType<(typeof METHODS)[Name]['run']>>
