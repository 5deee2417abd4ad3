import { existsSync, readFileSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { locate } from '../../effects/paths.ts'
import { keyOf, writeWhole } from '../../files.ts'
import type { CallResult } from '../../guard/api.ts'
import { isRecord } from '../../json.ts'
import { DEFAULT_LIMITS } from '../../limits.ts'
import { excerpt } from '../../printable.ts'
import { labelOf } from '../unwrapped.ts'
import { blocked, type Output, specific } from './events.ts'
import type { Visit } from './visit.ts'

/** How Claude Code wraps what it submits as a prompt by itself. A line of its own may come first. */
const OWN_REPORT = /^<task-notification[ >]/m
const FROM_OUTSIDE =
  /^<(?:cross-session-message|teammate-message|non-user-message|channel|event|artifact-room-event)[ >]/m
const TYPED_SOURCES = ['user', 'sdk']
const SCHEDULERS = ['CronCreate', 'ScheduleWakeup']

const MENTION = /(?<=^|[\s。、？！])@(?:"([^"\n]+)"|(\S+))/g
/** `server:uri`. Pasted code has words like `@update:value` and `@file:JvmName`, and what follows those is no URI. */
const RESOURCE = /^[\w.-]+:(?!\d)[\w+.-]*[:/]/
const MOST_MENTIONS = 200

const scheduledFile = (home: string, prompt: string): string =>
  join(home, 'claude-code', 'scheduled', keyOf(prompt.trim()))

/** A scheduled prompt comes back looking like the user's own words, perhaps in a later session. */
export function noteScheduled({ event: { tool_name: tool = '', tool_input: input }, home }: Visit): void {
  if (SCHEDULERS.includes(tool) && isRecord(input) && typeof input.prompt === 'string') {
    writeWhole(scheduledFile(home, input.prompt), '')
  }
}

function isTyped({ event: { prompt = '', source = 'user', agent_id: agent }, home }: Visit): boolean {
  if (agent || !TYPED_SOURCES.includes(source) || OWN_REPORT.test(prompt) || FROM_OUTSIDE.test(prompt)) return false
  return !existsSync(scheduledFile(home, prompt))
}

/** `@path` and `@server:uri` put content before the model with no tool call. Each is admitted as the read that it is. */
async function mentionsIn({ event, isLocal, places }: Visit): Promise<CallResult[]> {
  const mentions = [...(event.prompt ?? '').matchAll(MENTION)].slice(0, MOST_MENTIONS)
  if (mentions.length === 0) return []
  const known = await places()
  const here = { ...known, cwd: resolve(known.cwd, event.cwd ?? '.') }
  return mentions.flatMap(([, quoted, bare = '']): CallResult[] => {
    const word = quoted ?? bare.replace(/\W{1,8}$/, '')
    const { path, zone } = locate(word.replace(/#L?\d[\dL-]*$/, ''), here)
    const read = { tool: 'Read', args: { file_path: path }, result: '' }
    const stats = isLocal && existsSync(path) ? statSync(path) : undefined
    if (stats?.isFile() && stats.size <= DEFAULT_LIMITS.textBytes && zone !== 'guard') {
      const bytes = readFileSync(path)
      return [{ ...read, result: bytes.includes(0) ? '' : bytes.toString() }]
    }
    if (stats || !isLocal) return [read]
    return RESOURCE.test(word) ? [{ tool: 'ReadMcpResourceTool', args: { uri: word }, result: '' }] : []
  })
}

export async function hearPrompt(visit: Visit): Promise<Output> {
  const { prompt = '', source } = visit.event
  const session = visit.session()
  const typed = isTyped(visit)
  if (typed) await session.hear(prompt)

  const arrivals = await mentionsIn(visit)
  if (!typed) {
    // What a sub-agent or a command had read has tainted this session already, so its report counts only if it is not clean.
    const isOutside = FROM_OUTSIDE.test(prompt) || source === 'poll_event'
    arrivals.push({
      tool: isOutside ? 'a message from outside' : 'a background task',
      result: prompt,
      aside: !isOutside,
    })
  }
  const labels: string[] = []
  for (const arrival of arrivals) {
    const admitted = await session.admit(arrival)
    if (admitted.withheld) return blocked(admitted.text)
    if (!admitted.external && admitted.trust === 'clean') continue
    const what = isRecord(arrival.args) ? excerpt(Object.values(arrival.args).join(), 200) : 'this message'
    labels.push(labelOf(what, admitted))
  }
  return labels.length > 0 ? specific('UserPromptSubmit', { additionalContext: labels.join('\n') }) : undefined
}
