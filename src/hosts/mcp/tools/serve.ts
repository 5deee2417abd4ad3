import * as z from 'zod/mini'
import type { Config } from '../../../config/schema.ts'
import { GloveboxError } from '../../../errors.ts'
import type { Call, Session } from '../../../guard/api.ts'
import { packageVersion } from '../../../install.ts'
import type { Grant } from '../../../sandbox/wasi/files/reach.ts'
import { systemPrompt } from '../../../scan/system-prompt.ts'
import { callSandboxed, checkedArguments, sandboxedTools } from '../../sandboxed/call.ts'
import type { Exchange } from '../exchange.ts'
import { insteadOfResult, type Offers, pass } from '../gate.ts'
import { log } from '../log.ts'
import { OWN_SERVER } from '../server-name.ts'
import { type ServedTool, serveTools } from '../tool-server.ts'
import type { Fields } from '../wire/json.ts'
import type { Connect } from '../wire/peer.ts'
import { ownResult } from '../wire/protocol.ts'
import type { OwnTool, OwnToolMaker } from './own-tool.ts'
import { webFetch } from './web-fetch.ts'

const OWN_TOOLS: OwnToolMaker[] = [webFetch]

/** Ends a call with words for the model. */
class Stop extends Error {}

export interface OwnToolsOptions {
  session: Session
  loadConfig(): Promise<Config>
  /** For the sandboxed tools. Default: those of the session's token, or else the workspace. */
  folders?: Grant[] | undefined
  /** The user's own, as they are at the start: the list of tools does not change. */
  modules?: Config['modules']
  offers?: Offers | undefined
}

async function run(
  tool: OwnTool,
  { session, loadConfig }: OwnToolsOptions,
  args: Fields,
  exchange: Exchange,
): Promise<string> {
  const parsed = checkedArguments(tool.input, args)

  async function decide(step: Fields) {
    const passage = await pass(session, exchange, { server: OWN_SERVER, tool: tool.name, args: step })
    if ('refusal' in passage) throw new Stop(passage.refusal)
    return passage
  }

  const { call, decision } = await decide(args)
  return tool.run(parsed as never, {
    config: await loadConfig(),
    permit: decision.permit,
    signal: exchange.signal,
    decide: async (step) => void (await decide(step)),
    async admit(parts) {
      const admitted = await session.admit({ ...call, parts })
      if (admitted.withheld) throw new Stop(admitted.text)
      return admitted
    },
  })
}

async function runSandboxed(tool: string, options: OwnToolsOptions, args: Fields, exchange: Exchange): Promise<string> {
  const { session, loadConfig, folders } = options
  const decide = (call: Call) => pass(session, exchange, call)
  const how = { config: await loadConfig(), folders, decide, signal: exchange.signal }
  const { text, isError } = await callSandboxed(session, { tool, args }, how)
  if (isError) throw new Stop(text)
  return text
}

function guarded(
  { name, description, annotations, input }: Omit<OwnTool, 'run'>,
  run: (args: Fields, exchange: Exchange) => Promise<string>,
): ServedTool {
  return {
    definition: { name, description, annotations, inputSchema: z.toJSONSchema(input, { io: 'input' }) },
    async call(args, exchange) {
      try {
        const text = await run(args, exchange)
        return ownResult(exchange.request, { content: [{ type: 'text', text }] })
      } catch (error) {
        if (!(error instanceof Stop) && !exchange.signal.aborted) log(error)
        // Any other error could quote text that nobody has scanned.
        const isOurs = error instanceof Stop || error instanceof GloveboxError
        return insteadOfResult(exchange.request, isOurs ? error.message : 'The tool failed inside Glovebox.')
      }
    },
  }
}

/** Serves Glovebox's own tools, each behind the same gate as a guarded server's. */
export function serveOwnTools(options: OwnToolsOptions, client: Connect): Promise<void> {
  const tools = [
    ...OWN_TOOLS.map((make) => make()).map((tool) => guarded(tool, run.bind(null, tool, options))),
    ...sandboxedTools({ config: { modules: options.modules } }).map((tool) =>
      guarded(tool, runSandboxed.bind(null, tool.name, options)),
    ),
  ].map((tool) => ({
    ...tool,
    unlisted: options.offers?.({ server: OWN_SERVER, tool: tool.definition.name }) === false,
  }))
  return serveTools(
    { info: { name: OWN_SERVER, version: packageVersion() }, instructions: systemPrompt, tools },
    client,
  )
}
