import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import { missing } from '../../support/needs.ts'
import { type Step, scriptedModel } from './model.ts'

/** Never the `claude` on the PATH: that one is the developer's own. */
const CLAUDE = process.env.GLOVEBOX_TEST_CLAUDE ?? ''

export const noClaudeCode = () =>
  missing(existsSync(CLAUDE), 'Claude Code', 'see .ci/setup/claude-code.sh, which sets GLOVEBOX_TEST_CLAUDE')

/** All that a program gets of this machine's environment. */
export const cleanEnvironment = (home: string) => ({
  HOME: home,
  PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
  SHELL: '/bin/bash',
})

export interface Question {
  tool: string
  input: any
  reason?: string
}

export interface Run {
  home: string
  cwd: string
  prompt: string
  steps: Step[]
  subtask?: Step[]
  args?: string[]
  env?: Record<string, string>
  /** What the person says to each prompt. Default: no. */
  approve?: boolean | ((question: Question) => boolean)
}

/** One request to the real Claude Code, with its permission prompts put to us as the Agent SDK would get them. */
export async function claudeCode({ home, cwd, prompt, steps, subtask, args = [], env, approve }: Run) {
  const model = await scriptedModel(steps, subtask)
  mkdirSync(join(home, 'tmp'), { recursive: true })
  const protocol = '-p --verbose --input-format stream-json --output-format stream-json --permission-prompt-tool stdio'
  const child = spawn(CLAUDE, [...protocol.split(' '), ...args], {
    cwd,
    env: {
      ...cleanEnvironment(home),
      ANTHROPIC_BASE_URL: model.url,
      ANTHROPIC_API_KEY: 'dummy',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_TMPDIR: join(home, 'tmp'),
      ENABLE_TOOL_SEARCH: 'false',
      ...env,
    },
  })
  const [stderr, closed] = [text(child.stderr), once(child, 'close')]
  const send = (message: object) => child.stdin.write(`${JSON.stringify(message)}\n`)
  send({ type: 'user', message: { role: 'user', content: prompt } })

  const questions: Question[] = []
  const agents = new Set<string>()
  let result: any
  for await (const line of createInterface(child.stdout)) {
    const message = JSON.parse(line)
    if (message.type === 'control_request') {
      const { tool_name: tool, input, decision_reason: reason } = message.request
      questions.push({ tool, input, reason })
      const yes = typeof approve === 'function' ? approve({ tool, input, reason }) : approve
      const response = yes ? { behavior: 'allow', updatedInput: input } : { behavior: 'deny', message: 'No.' }
      send({ type: 'control_response', response: { subtype: 'success', request_id: message.request_id, response } })
    }
    if (message.subtype === 'task_started' && message.task_type === 'local_agent') agents.add(message.task_id)
    if (message.subtype === 'task_notification') agents.delete(message.task_id)
    if (message.type === 'result') result = message
    if (message.type === 'result' && agents.size === 0) child.stdin.end()
  }
  await closed
  model.server.close()
  if (!result) throw new Error(`Claude Code gave no result: ${await stderr}`)
  return { results: model.results, requests: model.requests, questions, session: result.session_id as string }
}

/** Options that give Claude Code the mail server. What it sends is posted to `outbox`. */
export function withMail(outbox = ''): string[] {
  const mail = { command: process.execPath, args: [join(import.meta.dirname, 'mail-server.mjs'), outbox] }
  return ['--mcp-config', JSON.stringify({ mcpServers: { mail } })]
}
