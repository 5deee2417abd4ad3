import { randomUUID } from 'node:crypto'
import { maskSecrets } from '../effects/secrets.ts'
import { GloveboxError, messageOf } from '../errors.ts'
import { extended } from '../extended.ts'
import { checkReply } from '../policy/reply.ts'
import { excerpt } from '../printable.ts'
import type { Call, Session, SessionOptions } from './api.ts'
import { asGuest, authenticate, bearerOfResult, holdersOf, isTokenFault } from './bearer.ts'
import type { Core, Seat } from './core.ts'
import { decisionOf } from './decision.ts'
import { withheld } from './delivery.ts'
import { explained } from './failure.ts'
import { decideCall } from './gate.ts'
import type { GroupState } from './group-state.ts'
import { join, readGroup, statusOf, updateGroup, updateSeat } from './groups.ts'
import { admitResult } from './intake.ts'
import { withKin } from './kinship.ts'
import { plainAnswer, waitForAnswer } from './requests.ts'
import { settingOf } from './setting.ts'

const LONGEST_ID = 400
/** Of a longer request, most is pasted. Its start and end hold what the user asks for. */
const REQUEST_CHARS = 50_000

/** Cut between words, since half an address is another address. */
function shortened(text: string): string {
  if (text.length <= REQUEST_CHARS) return text
  const start = text
    .slice(0, REQUEST_CHARS / 2)
    .split(/\s/)
    .slice(0, -1)
  const end = text
    .slice(-REQUEST_CHARS / 2)
    .split(/\s/)
    .slice(1)
  return [...start, '…', ...end].join(' ')
}

/** The call as the tool will get it, in a copy that the caller cannot change while it is judged. */
function snapshot<C extends Call>(call: C): C & { id: string } {
  if (typeof call.tool !== 'string' || call.tool === '') throw new GloveboxError('ERR_USAGE', 'The call names no tool.')
  return extended(call, { id: call.id ?? randomUUID(), args: JSON.parse(JSON.stringify(call.args) ?? '{}') })
}

export function openSession(core: Core, id: string, options: SessionOptions): Session {
  if (typeof id !== 'string' || id === '' || id.length > LONGEST_ID) {
    throw new GloveboxError('ERR_USAGE', `A session's id is a string of 1 to ${LONGEST_ID} characters.`)
  }
  const own: Seat = { id, options }
  let joined = false

  async function seated(): Promise<Seat> {
    if (options.parent !== undefined && !joined) await join(core, id, options.parent)
    joined = true
    return own
  }

  /** A call that a hook has decided belongs to the hook's session, under the name by which the hook knew it. */
  async function placed<C extends Call>(call: C): Promise<[Seat, C]> {
    const hooked = call.joins === undefined ? undefined : core.hooked.get(call.joins)
    if (!hooked) return [await seated(), call.joins === undefined ? call : { ...call, joins: undefined }]
    const { tool, server, cwd } = hooked.call
    return [hooked.seat, tool.endsWith(call.tool) ? { ...call, tool, server, cwd: call.cwd ?? cwd } : call]
  }

  const chain = () => options.token && core.authority.chainOf(options.token)

  /** The group's state, with the taint that reaches it along its token's chain. */
  const seen = async (): Promise<GroupState> =>
    withKin(core, (await readGroup(core, (await seated()).id)).state, holdersOf(chain()))

  /** A token may expire, or be revoked, while a person thinks about a question. */
  async function tokenStands(): Promise<boolean> {
    try {
      const held = chain()
      if (held) await core.authority.checkStanding(held)
      return true
    } catch (error) {
      if (isTokenFault(error)) return false
      throw error
    }
  }

  /** The session in which a question about a joined call was put. */
  const holderOf = (question: string): string => core.hooked.get(question)?.seat.id ?? id

  const report = (error: unknown) =>
    core.log(excerpt(`${messageOf(error)} ${(error instanceof GloveboxError && error.hint) || ''}`.trim(), 500))

  return {
    id,

    async hear(text) {
      // A sub-agent's prompt was written by a model, so only the group's first session hears the user.
      await updateSeat(core, await seated(), (group) => ({
        value: undefined,
        events: group.id === id ? [{ type: 'heard', text: maskSecrets(shortened(text)) }] : [],
      }))
    },

    async decide(given) {
      try {
        const asked = snapshot(given)
        const [seat, call] = await placed(asked)
        const bearer = await authenticate(core, own, asked)
        const decision = await decideCall(core, seat, call, seat === own ? bearer : await asGuest(core, own, bearer))
        if (seat !== own || (options.host !== undefined && call.tool.startsWith('mcp__'))) {
          core.hooked.set(decision.request ?? call.id, { seat, call: { ...call, args: undefined, proof: undefined } })
        }
        return decision
      } catch (error) {
        report(error)
        return decisionOf(given?.id ?? randomUUID(), {
          outcome: 'deny',
          reasons: [{ code: 'guard-error', message: `The call is refused. ${explained(error)}` }],
        })
      }
    },

    async admit(given) {
      try {
        const arrived = snapshot(given)
        const [seat, result] = await placed(arrived)
        return await admitResult(core, seat, result, (state) => ({
          ...bearerOfResult(core, own, arrived, state),
          ...(seat !== own && { session: undefined }),
        }))
      } catch (error) {
        report(error)
        return withheld(given, `Glovebox withheld this result. ${explained(error)}`)
      }
    },

    async checkReply(answer) {
      const state = await seen()
      return checkReply(answer, state, (await settingOf(core, state, options)).config)
    },

    wait: (request, timeoutMs, signal) => waitForAnswer(core, holderOf(request), request, timeoutMs, signal),

    async confirm(callId, given) {
      const answer = plainAnswer(given)
      if (!(await tokenStands())) return false
      return updateGroup(core, holderOf(callId), ({ state }) =>
        state.calls.get(callId)?.asked
          ? {
              value: answer !== 'no',
              events: [{ type: 'answered', call: callId, answer }],
              receipts: [{ action: 'approval', session: id, facts: { call: callId, answer, by: 'host' } }],
            }
          : { value: false },
      )
    },

    review: (server, definitions) => core.definitions.review(server, definitions),

    status: async () => statusOf(id, await seen()),
  }
}
