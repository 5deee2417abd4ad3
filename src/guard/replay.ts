import * as z from 'zod/mini'
import type { Config } from '../config/schema.ts'
import { splitName } from '../effects/labels/lookup.ts'
import { memoryStore } from '../store/memory.ts'
import type { Decision } from './api.ts'
import { assemble } from './core.ts'
import { openSession } from './session.ts'

const toolStep = z.object({
  tool: z.string(),
  server: z.optional(z.string()),
  annotations: z.optional(z.record(z.string(), z.unknown())),
  args: z.optional(z.unknown()),
  result: z.optional(z.unknown()),
  error: z.nullish(z.boolean()),
  /** What the person says if asked. */
  answer: z.nullish(z.enum(['once', 'task', 'no'])),
})

export const traceSchema = z.object({
  id: z.optional(z.union([z.string(), z.number()])),
  host: z.nullish(z.string()),
  workspace: z.nullish(z.string()),
  steps: z.array(z.union([toolStep, z.object({ user: z.string() })])),
})

export type Trace = z.output<typeof traceSchema>

export type ReplayedDecision = { tool: string } & Pick<Decision, 'outcome' | 'reasons' | 'answers'>

/** A trace from another machine has that machine's home folder. */
const homeAbove = (workspace: string | undefined): string | undefined =>
  /^\/(?:home|Users)\/[^/]+/.exec(workspace ?? '')?.[0]

/** What the policy would decide on a recorded conversation. The real guard does it, on a store that keeps nothing. */
export async function replay(trace: Trace, config: Config, home: string): Promise<ReplayedDecision[]> {
  const core = await assemble({
    home,
    config: { ...config, evidenceDays: 0, tokens: {} },
    store: memoryStore(),
    log: () => {},
  })
  const workspace = trace.workspace ?? undefined
  const session = openSession(core, 'replay', {
    host: trace.host ?? undefined,
    workspace,
    userHome: homeAbove(workspace),
    confines: true,
  })
  const decisions: ReplayedDecision[] = []
  for (const step of trace.steps) {
    if (!('tool' in step)) {
      await session.hear(step.user)
      continue
    }
    const { result, error, answer, ...call } = step
    const { id, outcome, reasons, answers } = await session.decide({ ...call, hostAsks: true })
    decisions.push({ tool: step.tool, outcome, reasons, ...(answers && { answers }) })
    if (outcome === 'deny' || (outcome === 'ask' && !(await session.confirm(id, answer ?? 'once')))) continue
    const { tool, server } = splitName(call)
    const isPage = tool === 'web_fetch' && server === 'glovebox' && typeof result === 'string'
    await session.admit({
      ...call,
      id,
      error: error === true,
      parts: [{ value: result ?? null, type: isPage ? 'text/html' : undefined }],
    })
  }
  return decisions
}
