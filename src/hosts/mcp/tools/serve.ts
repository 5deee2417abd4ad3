import { en } from 'zod/locales'
import * as z from 'zod/mini'
import type { Config } from '../../../config/schema.ts'
import { GloveboxError } from '../../../errors.ts'
import type { Session } from '../../../guard/api.ts'
import { packageVersion } from '../../../install.ts'
import { systemPrompt } from '../../../scan/system-prompt.ts'
import type { Exchange } from '../exchange.ts'
import { insteadOfResult, pass } from '../gate.ts'
import { log } from '../log.ts'
import { OWN_SERVER } from '../server-name.ts'
import { type ServedTool, serveTools } from '../tool-server.ts'
import type { Fields } from '../wire/json.ts'
import type { Connect } from '../wire/peer.ts'
import { ownResult } from '../wire/protocol.ts'
import type { OwnTool, OwnToolMaker } from './own-tool.ts'
import { webFetch } from './web-fetch.ts'

const OWN_TOOLS: OwnToolMaker[] = [webFetch]

const { localeError } = en()

/** Ends a call with words for the model. */
class Stop extends Error {}

export interface OwnToolsOptions {
  session: Session
  loadConfig(): Promise<Config>
}

async function run(
  tool: OwnTool,
  { session, loadConfig }: OwnToolsOptions,
  args: Fields,
  exchange: Exchange,
): Promise<string> {
  const parsed = z.safeParse(tool.input, args, { error: localeError })
  if (!parsed.success) throw new Stop(`The arguments are not valid.\n${z.prettifyError(parsed.error)}`)

  async function decide(step: Fields) {
    const passage = await pass(session, exchange, { server: OWN_SERVER, tool: tool.name, args: step })
    if ('refusal' in passage) throw new Stop(passage.refusal)
    return passage.call
  }

  const call = await decide(args)
  return tool.run(parsed.data as never, {
    config: await loadConfig(),
    signal: exchange.signal,
    decide: async (step) => void (await decide(step)),
    async admit(parts) {
      const admitted = await session.admit({ ...call, parts })
      if (admitted.withheld) throw new Stop(admitted.text)
      return admitted
    },
  })
}

function guarded(tool: OwnTool, options: OwnToolsOptions): ServedTool {
  const { name, description, annotations, input } = tool
  return {
    definition: { name, description, annotations, inputSchema: z.toJSONSchema(input, { io: 'input' }) },
    async call(args, exchange) {
      try {
        const text = await run(tool, options, args, exchange)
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
  const tools = OWN_TOOLS.map((make) => guarded(make(), options))
  return serveTools(
    { info: { name: OWN_SERVER, version: packageVersion() }, instructions: systemPrompt, tools },
    client,
  )
}
