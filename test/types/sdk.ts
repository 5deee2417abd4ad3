// Never run: the type checker proves that guarded tools keep their types in both SDKs.
import { Agent, tool as agentTool } from '@openai/agents'
import { generateText, type LanguageModel, tool } from 'ai'
import { z } from 'zod'
import type { Session } from '../../src/guard/api.ts'
import { guarded } from '../../src/hosts/sdk/ai.entry.ts'
import { guarded as guardedAgent } from '../../src/hosts/sdk/openai-agents.entry.ts'

const city = z.object({ city: z.string() })
const execute = async () => ({ degrees: 20 })

export async function degrees(session: Session, model: LanguageModel): Promise<number | undefined> {
  const tools = { weather: tool({ inputSchema: city, execute }) }
  const { staticToolResults } = await generateText({ model, prompt: '', ...guarded(session, { tools }) })
  // @ts-expect-error: the output has no such field.
  staticToolResults[0]?.output.wind
  return staticToolResults[0]?.output.degrees
}

export const agentOf = (session: Session) =>
  new Agent({
    name: '',
    ...guardedAgent(session, { tools: [agentTool({ name: 'weather', description: '', parameters: city, execute })] }),
  })
