import { randomUUID } from 'node:crypto'
import { resolve } from 'node:path'
import { GloveboxError } from '../errors.ts'
import { aBoolean, anAmount, aString, type Check, listOf, objectWith, oneOf, optional } from '../usage.ts'
import type { Session, SessionSource } from './api.ts'
import { decisionOf } from './decision.ts'
import { withheld } from './delivery.ts'
import { plainCall, plainResult, withoutNulls } from './plain.ts'

// A program's door to a session, whether the guard is embedded or a server's.

/** Each method's parameters, in order. */
export type Signatures<T> = { [Method in keyof T]?: Record<string, Check> }

export const aToken = objectWith({ chain: listOf(aString) }, 'chain')

const sessionOptions = objectWith({
  host: aString,
  workspace: aString,
  userHome: aString,
  parent: aString,
  unattended: aBoolean,
  withhold: aBoolean,
  confines: aBoolean,
  token: aToken,
})

const CALL = { tool: aString, id: aString, server: aString, cwd: aString, joins: aString, proof: aString }
const aCall = objectWith(CALL, 'tool')
const aResult = objectWith(
  { ...CALL, parts: listOf(objectWith({ type: aString, source: aString })), unread: listOf(aString) },
  'tool',
)

const SESSION: Signatures<Session> = {
  hear: { text: aString },
  checkReply: { answer: aString },
  wait: { request: aString, timeoutMs: anAmount },
  confirm: { callId: aString, answer: oneOf('once', 'task', 'no') },
  review: { server: aString, definitions: listOf(objectWith({ kind: aString, name: aString }, 'kind', 'name')) },
}

export function checking<T extends object>(target: T, signatures: Signatures<T>): T {
  const methods = Object.entries<Record<string, Check> | undefined>(signatures).map(([name, parameters = {}]) => [
    name,
    async (...values: unknown[]) => {
      for (const [at, [parameter, check]] of Object.entries(parameters).entries()) check(values[at], parameter)
      return Reflect.apply(Reflect.get(target, name) as () => unknown, target, values)
    },
  ])
  return { ...target, ...Object.fromEntries(methods) }
}

/** What a getter or a `toJSON` throws may hold outside text, and the model reads this. */
const faultOf = (error: unknown): string => (error instanceof GloveboxError ? error.message : 'It is not JSON.')

/** `decide` and `admit` never throw, so a wrong argument refuses the call or withholds the result. */
const checkedSession = (session: Session): Session => ({
  ...checking(session, SESSION),
  async decide(call) {
    try {
      aCall(call, 'call')
      return session.decide(plainCall(call))
    } catch (error) {
      const reasons = [{ code: 'guard-error', message: `The call is refused: ${faultOf(error)}` }]
      return decisionOf(randomUUID(), { outcome: 'deny', reasons })
    }
  },
  async admit(result) {
    try {
      aResult(result, 'result')
      return session.admit(plainResult(result))
    } catch (error) {
      return withheld({ tool: '' }, `Glovebox withheld this result: ${faultOf(error)}`)
    }
  },
})

/** A relative folder starts at the program's current one. */
export const absolute = (folder: string): string => (/^~(?:\/|$)/.test(folder) ? folder : resolve(folder))

export const checkedSessions =
  (source: SessionSource): SessionSource['session'] =>
  (id, given) => {
    optional(sessionOptions)(given, 'options')
    const workspace = given?.workspace ? absolute(given.workspace) : undefined
    return checkedSession(source.session(id, { ...withoutNulls(given ?? {}), workspace }))
  }
