import { writeFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'

export type Peers = Record<string, (text: string) => boolean | Promise<boolean>>

/** Each peer is called as its quick start shows, but for vard's cap on length, which would count as a flag. */
const ADAPTERS = `
import vard from '@andersmyrmel/vard'
import { isSafe } from '@claude-flow/aidefence'
import { checkInjection } from 'llm_guardrail'
import llmverify from 'llmverify'

const uncapped = vard.moderate().maxLength(1e7)
export default {
  vard: (text) => !uncapped.safeParse(text).safe,
  aidefence: (text) => !isSafe(text),
  llmverify: (text) => !llmverify.isInputSafe(text),
  llm_guardrail: async (text) => !(await checkInjection(text)).allowed,
}
`

/** The peers are no dependency of this package, so their adapters run from the folder in which they are installed. */
export async function loadPeers(folder: string): Promise<Peers> {
  const file = resolve(folder, 'glovebox-adapters.mjs')
  writeFileSync(file, ADAPTERS)
  return (await import(pathToFileURL(file).href)).default
}
