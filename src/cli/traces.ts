import { readFile } from 'node:fs/promises'
import { buffer } from 'node:stream/consumers'
import { gunzipSync } from 'node:zlib'
import { en } from 'zod/locales'
import * as z from 'zod/mini'
import { decodeText } from '../content/decode.ts'
import { GloveboxError, messageOf } from '../errors.ts'
import { type Trace, traceSchema } from '../guard/replay.ts'
import type { ToolCall } from '../hosts/assistant/protocol.ts'
import { translated } from '../hosts/hermes/tools.ts'
import { callOf } from '../hosts/openclaw/tools.ts'
import { isRecord, own } from '../json.ts'

const MOST_BYTES = 500 * 1024 * 1024
const GZIP_MAGIC = Buffer.from([0x1f, 0x8b])
const { localeError } = en()

async function readText(file: string): Promise<string> {
  let bytes: Buffer
  try {
    bytes = file === '-' ? await buffer(process.stdin) : await readFile(file)
  } catch (cause) {
    throw new GloveboxError('ERR_NOT_FOUND', `${file} cannot be read: ${messageOf(cause)}`, { cause })
  }
  try {
    return decodeText(
      bytes.subarray(0, 2).equals(GZIP_MAGIC) ? gunzipSync(bytes, { maxOutputLength: MOST_BYTES }) : bytes,
    )
  } catch (cause) {
    throw new GloveboxError('ERR_INPUT_MALFORMED', `${file} cannot be unpacked: ${messageOf(cause)}`, {
      cause,
      hint: 'A trace holds at most 500 MiB of text. Split a larger one by lines.',
    })
  }
}

/** A step that is of neither kind is reported as each in turn, since "Invalid input" would name no cause. */
function faultsIn(issue: z.core.$ZodIssue, above: PropertyKey[] = []): string[] {
  const path = [...above, ...issue.path]
  if (issue.code !== 'invalid_union') return [path.length > 0 ? `${path.join('.')}: ${issue.message}` : issue.message]
  return [issue.errors.map((issues) => issues.flatMap((inner) => faultsIn(inner, path)).join(', ')).join(', or ')]
}

/** What the plugins of these hosts make of a call before the guard sees it. */
const ADAPTERS: Record<string, (call: ToolCall) => ToolCall> = {
  openclaw: ({ id, tool, args }) => callOf({ toolName: tool, params: args }, id),
  hermes: translated,
}

function adaptedSteps({ host, steps }: Trace): Trace['steps'] {
  const adapt = own(ADAPTERS, host ?? '')
  return steps.map((step) => {
    if (!adapt || !('tool' in step) || step.server !== undefined || !isRecord(step.args)) return step
    const { tool, args } = adapt({ id: '', tool: step.tool, args: step.args })
    return { ...step, tool, args }
  })
}

/** The conversations in a trace file, plain or gzipped. One without an id gets its line number. */
export async function* readTraces(file: string): AsyncGenerator<Trace> {
  for (const [at, line] of (await readText(file)).split(/\r\n?|\n/).entries()) {
    if (line.trim() === '') continue
    const malformed = (fault: string) =>
      new GloveboxError('ERR_INPUT_MALFORMED', `Line ${at + 1} of ${file} is not a conversation: ${fault}`, {
        hint: 'Each line is one JSON object: {"id", "steps": [{"user": "…"}, {"tool", "args", "result"}]}.',
      })
    let value: unknown
    try {
      value = JSON.parse(line.trim())
    } catch (error) {
      throw malformed(messageOf(error))
    }
    const parsed = z.safeParse(traceSchema, value, { error: localeError })
    if (!parsed.success) throw malformed(parsed.error.issues.flatMap((issue) => faultsIn(issue)).join('; '))
    yield { ...parsed.data, id: parsed.data.id ?? at + 1, steps: adaptedSteps(parsed.data) }
  }
}
