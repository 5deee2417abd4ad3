import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import type { Answer, Call, Decision, Session } from '../../guard/api.ts'
import { excerpt, printable } from '../../printable.ts'
import type { Exchange } from './exchange.ts'
import { log } from './log.ts'
import { OWN_SERVER, ownCallId } from './server-name.ts'
import { type Fields, fieldsOf, stringifyJson } from './wire/json.ts'
import { failure, type Reply, type Request } from './wire/message.ts'
import { metaOf, ownResult, REFUSED } from './wire/protocol.ts'

/** Under the 60 seconds after which the official SDKs give up on a request. */
const WAIT_MS = 45_000
const NOTICE_MS = 5_000
/** Arguments longer than this cannot be read in a host's dialog, so they are shown in the inbox instead. */
const MAX_SHOWN = 8_000

/**
 * In MCP, `accept` is a person's explicit yes. These clients also send it, with the form's defaults or with nothing,
 * when the person passes over the form and types another message.
 */
const ACCEPTS_UNANSWERED = /Visual Studio Code|vscode|VSCodium|Code - OSS|copilot/i

const MEANING: Record<Answer, string> = {
  once: 'once: this call only',
  task: 'task: this tool and these destinations, for up to an hour',
  no: 'no: refuse it',
}

export type Intent = Pick<Call, 'tool' | 'args' | 'server' | 'annotations' | 'cwd'>

/** Whether to list a tool. One that the session's token refuses would only cost the model a wasted call. */
export type Offers = (tool: Pick<Call, 'tool' | 'server'>) => boolean

/** The call as it was allowed, to pass to `admit`; or why it was not, for the model. */
export type Passage = { call: Call; decision: Decision } | { refusal: string; decision: Decision }

export const refused = (decision: Decision, sequel = ''): Passage => ({
  decision,
  refusal: `Glovebox did not run this call. ${decision.message} ${sequel}`.trimEnd(),
})

const declined = (decision: Decision): Passage => refused(decision, 'The user declined it.')

const unanswered = (decision: Decision): Passage => refused(decision, 'The user has not answered yet.')

const shownArguments = (intent: Intent): string => printable(stringifyJson(intent.args ?? {}, 2))

function question(intent: Intent, { reasons, answers = ['once', 'no'] }: Decision, preset: Answer): Fields {
  const why = reasons.map(({ message }) => message).join(' ')
  const description = answers.map((answer) => MEANING[answer]).join('; ')
  // VS Code draws Markdown, where a link or a comment would hide part of an argument. No line of JSON ends the fence.
  const fenced = `\`\`\`\n${shownArguments(intent)}\n\`\`\``
  return {
    message: `Glovebox: ${why}\n\nAllow ${excerpt(intent.tool)} on ${intent.server} with these arguments?\n${fenced}`,
    requestedSchema: {
      type: 'object',
      properties: { answer: { type: 'string', title: 'Allow', description, enum: answers, default: preset } },
      required: ['answer'],
    },
  }
}

/** Nothing means that no person saw the question: a headless client answers `cancel`. */
function answerIn({ action, content }: Fields, { answers = ['once'] }: Decision, preset: Answer): Answer | undefined {
  if (action !== 'accept') return action === 'decline' ? 'no' : undefined
  const chosen = fieldsOf(content).answer ?? preset
  return answers.find((answer) => answer === chosen) ?? 'no'
}

/** Waits for a person, telling the client so. Gives nothing once the client gives up, so a late yes runs nothing. */
async function awaitPerson<T>(exchange: Exchange, ask: () => Promise<T>): Promise<T | undefined> {
  const { abandoned } = exchange
  if (abandoned.aborted) return undefined
  const notice = () => exchange.notice("Waiting for the user's approval.")
  const notices = setInterval(notice, NOTICE_MS)
  try {
    notice()
    return await Promise.race([once(abandoned, 'abort').then(() => undefined), ask()])
  } finally {
    clearInterval(notices)
  }
}

/** Has the guard decide a call, and brings its question to a person: in the host if it can ask, else in the inbox. */
export async function pass(session: Session, exchange: Exchange, intent: Intent): Promise<Passage> {
  const toolUseId = metaOf(exchange.request)['claudecode/toolUseId']
  const { name, arguments: args } = exchange.request.params ?? {}
  const ownId = intent.server === OWN_SERVER ? ownCallId(session.id, name, args) : undefined
  const joins = typeof toolUseId === 'string' ? toolUseId : ownId
  const decide = (hostAsks = false) => session.decide({ ...intent, id: randomUUID(), joins, hostAsks })
  const allowed = (decision: Decision): Passage => ({ call: { ...intent, id: decision.id, joins }, decision })

  const hostAsks = exchange.canElicit && shownArguments(intent).length <= MAX_SHOWN
  let decision = await decide(hostAsks)
  // A system guard parks the question all the same.
  if (decision.outcome === 'ask' && hostAsks && !decision.request) {
    const preset = ACCEPTS_UNANSWERED.test(exchange.clientName) ? 'no' : 'once'
    const form = question(intent, decision, preset)
    const filled = await awaitPerson(exchange, () => exchange.elicit(form))
    if (!filled) return unanswered(decision)
    const answer = answerIn(filled, decision, preset)
    if (answer && (await session.confirm(decision.id, answer))) return allowed(decision)
    if (answer) return answer === 'no' ? declined(decision) : refused(decision)
    decision = await decide()
  }
  const { request } = decision
  if (decision.outcome === 'ask' && request) {
    log(`${decision.message} To allow it: glovebox approve ${request}`)
    const answer = await awaitPerson(exchange, () => session.wait(request, WAIT_MS))
    if (!answer) return unanswered(decision)
    if (answer === 'no') return declined(decision)
    decision = await decide()
  }
  return decision.outcome === 'allow' ? allowed(decision) : refused(decision)
}

/**
 * Our own words in place of a result. For a tool they are a result, since hosts show those to the model and may keep
 * protocol errors from it. A client that asked for a task can only take a task or an error.
 */
export function insteadOfResult(request: Request, text: string): Reply {
  const takesToolResult = request.method === 'tools/call' && request.params?.task === undefined
  return takesToolResult
    ? ownResult(request, { content: [{ type: 'text', text }], isError: true })
    : failure(REFUSED, text)
}
