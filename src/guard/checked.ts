import { randomUUID } from 'node:crypto'
import { resolve } from 'node:path'
import { GloveboxError } from '../errors.ts'
import {
  aBoolean,
  aFunction,
  anAmount,
  aString,
  type Check,
  kind,
  listOf,
  objectWith,
  oneOf,
  optional,
} from '../usage.ts'
import type { Guard, Session } from './api.ts'
import { withheld } from './delivery.ts'
import { decisionOf } from './gate.ts'
import { type GuardOptions, openGuard } from './guard.ts'
import { plainCall, plainResult, withoutNulls } from './plain.ts'

// The library's door. The server and the commands check what reaches them by their own schemas.

/** Each method's parameters, in order. */
type Signatures<T> = { [Method in keyof T]?: Record<string, Check> }

const aToken = objectWith({ chain: listOf(aString) }, 'chain')
const reason = optional(aString)

const guardOptions = objectWith({ home: aString, workspace: aString, threads: aBoolean, log: aFunction })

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

const OPERATOR: Signatures<Guard['operator']> = {
  answer: {
    request: aString,
    answer: oneOf('once', 'task', 'always', 'no'),
    options: optional(objectWith({ cap: anAmount })),
  },
  session: { id: aString },
  evidence: { session: aString, source: aString },
  clear: { session: aString, reason },
  falseAlarm: { session: aString, reason },
  grant: {
    grant: objectWith(
      { tool: aString, server: aString, folder: aString, destinations: listOf(aString) },
      'tool',
      'destinations',
    ),
  },
  revokeGrant: { id: aString },
  acceptDefinition: { id: aString },
}

const TOKENS: Signatures<Guard['operator']['tokens']> = {
  issue: { terms: objectWith({}) },
  verify: { token: aToken },
  revoke: { token: kind('a token or its id', (value) => value !== undefined && value !== null), reason },
  release: { session: aString },
}

function checking<T extends object>(target: T, signatures: Signatures<T>): T {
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
const absolute = (folder: string): string => (/^~(?:\/|$)/.test(folder) ? folder : resolve(folder))

/** A guard that says what is wrong with an argument before it acts on any. */
export async function openCheckedGuard(options: GuardOptions = {}): Promise<Guard> {
  guardOptions(options, 'options')
  const guard = await openGuard({ ...withoutNulls(options), workspace: absolute(options.workspace ?? '.') })
  return {
    operator: { ...checking(guard.operator, OPERATOR), tokens: checking(guard.operator.tokens, TOKENS) },
    session(id, given) {
      optional(sessionOptions)(given, 'options')
      const workspace = given?.workspace ? absolute(given.workspace) : undefined
      return checkedSession(guard.session(id, { ...withoutNulls(given ?? {}), workspace }))
    },
    close: () => guard.close(),
  }
}
