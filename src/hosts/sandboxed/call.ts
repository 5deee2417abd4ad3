// One call of a sandboxed tool: decide, run with exactly what was judged, admit.

import { rm } from 'node:fs/promises'
import { en } from 'zod/locales'
import * as z from 'zod/mini'
import type { Config } from '../../config/schema.ts'
import { NOTHING_READ } from '../../effects/labels/glovebox.ts'
import { peek } from '../../effects/path-resolve.ts'
import { GloveboxError } from '../../errors.ts'
import { extended } from '../../extended.ts'
import type { Call, Decision, Session } from '../../guard/api.ts'
import { resolveHome } from '../../home.ts'
import { own } from '../../json.ts'
import type { Grant } from '../../sandbox/wasi/files/reach.ts'
import { limitsOf } from '../../sandbox/wasi/limits.ts'
import { runProgram } from '../../sandbox/wasi/run.ts'
import { Turns } from '../../turns.ts'
import { type Passage, refused } from '../mcp/gate.ts'
import { OWN_SERVER } from '../mcp/server-name.ts'
import { BUILT_IN_TOOLS } from './built-in.ts'
import { moduleTool } from './modules.ts'
import { boundsOf, type Scene, sceneOf, targetsOf } from './targets.ts'
import type { Answer, Sandbox, SandboxedTool } from './tool.ts'

export interface SandboxOptions {
  /** The guard's home and config. */
  home?: string | undefined
  config?: Config
  /** Where relative paths start, if it is in the folders. Default: the current folder. */
  cwd?: string | undefined
  /** With a token, a call must keep to both. Default: the token's folders, or else the workspace. */
  folders?: Grant[] | undefined
  signal?: AbortSignal
  /** In place of `session.decide`, for a host that can bring a question to a person. */
  decide?(call: Call): Promise<Passage>
}

export interface SandboxedResult {
  /** Absent if the call was refused before the guard was asked. */
  decision?: Decision | undefined
  /** For the model. */
  text: string
  isError: boolean
}

const { localeError } = en()

/** The built-in tools, and the modules in the config. */
export const sandboxedTools = ({ home, config }: SandboxOptions): SandboxedTool[] => [
  ...BUILT_IN_TOOLS,
  ...Object.entries(config?.modules ?? {}).map(([name, module]) => moduleTool(name, module, resolveHome(home))),
]

export function checkedArguments(input: z.ZodMiniType, args: unknown): unknown {
  const parsed = z.safeParse(input, args, { error: localeError })
  if (parsed.success) return parsed.data
  throw new GloveboxError('ERR_USAGE', `The arguments are not valid.\n${z.prettifyError(parsed.error)}`)
}

async function decideAlone(session: Session, call: Call): Promise<Passage> {
  const decision = await session.decide(call)
  if (decision.outcome === 'allow') return { decision, call: extended(call, { id: decision.id }) }
  return refused(decision)
}

/** Agents send edits side by side. Two that read the same old file would lose one of the changes. */
const writing = new Turns()

function failureOf(error: unknown): Answer {
  // Any other error could quote text that nobody has scanned.
  if (!(error instanceof GloveboxError)) throw error
  return { text: error.message, isError: true, from: { [NOTHING_READ]: true }, notes: [] }
}

async function runAllowed(
  tool: SandboxedTool,
  args: never,
  scene: Scene | undefined,
  decision: Decision,
  signal?: AbortSignal,
) {
  const targets = scene ? targetsOf(scene, decision) : []
  const limits = limitsOf(tool.limits, decision.permit?.limits)
  const run: Sandbox['run'] = async (program, launch) => {
    const { args, input, draft } = launch
    const bounds = scene && boundsOf(scene, targets, launch)
    try {
      return await runProgram(program, { args, input, bounds, limits, signal })
    } finally {
      // Its name cannot be guessed, so wherever this path leads by now, it is the draft or nothing.
      if (draft && peek(draft)) await rm(draft, { force: true }).catch(() => {})
    }
  }
  const written = targets.find(({ writable }) => writable)
  const work = async () => tool.run(args, { targets, limits, run })
  return written ? writing.take(written.path, work) : work()
}

async function use(
  session: Session,
  tool: SandboxedTool,
  given: unknown,
  options: SandboxOptions,
): Promise<SandboxedResult> {
  const args = checkedArguments(tool.input, given) as never
  const wanted = tool.paths(args)
  const scene = wanted.length > 0 ? await sceneOf(wanted, options) : undefined
  const intent = { server: OWN_SERVER, tool: tool.name, args: given, cwd: scene?.cwd }
  const passage = await (options.decide ? options.decide(intent) : decideAlone(session, intent))
  if ('refusal' in passage) return { decision: passage.decision, text: passage.refusal, isError: true }

  const { call, decision } = passage
  const {
    text,
    type,
    isError,
    notes,
    from = call.args,
  } = await runAllowed(tool, args, scene, decision, options.signal).catch(failureOf)
  const admitted = await session.admit(extended(call, { args: from, parts: [{ value: text, type }], error: isError }))
  if (admitted.withheld) return { decision, text: admitted.text, isError: true }
  const remarks = [...notes, ...(admitted.notice ? [admitted.notice] : [])].map((remark) => `[${remark}]`)
  const gap = remarks.length > 0 && admitted.text !== '' && !admitted.text.endsWith('\n') ? '\n' : ''
  return { decision, text: admitted.text + gap + remarks.join('\n'), isError }
}

/** Has the guard decide a call of a sandboxed tool, runs it if it is allowed, and admits its result. */
export async function callSandboxed(
  session: Session,
  { tool: name, args = {} }: Pick<Call, 'tool' | 'args'>,
  options: SandboxOptions = {},
): Promise<SandboxedResult> {
  const module = own(options.config?.modules, name)
  const tool = module
    ? moduleTool(name, module, resolveHome(options.home))
    : BUILT_IN_TOOLS.find((it) => it.name === name)
  if (!tool) return { text: 'There is no such tool.', isError: true }
  return use(session, tool, args, options).catch((error) => ({ text: failureOf(error).text, isError: true }))
}
