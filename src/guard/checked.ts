import { aBoolean, aFunction, anAmount, aString, kind, listOf, objectWith, oneOf, optional } from '../usage.ts'
import type { Guard } from './api.ts'
import { absolute, aToken, checkedSessions, checking, type Signatures } from './checked-session.ts'
import { type GuardOptions, openGuard } from './guard.ts'
import { withoutNulls } from './plain.ts'

// The library's door. The server and the commands check what reaches them by their own schemas.

const reason = optional(aString)

const guardOptions = objectWith({ home: aString, workspace: aString, threads: aBoolean, log: aFunction })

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

/** A guard that says what is wrong with an argument before it acts on any. */
export async function openCheckedGuard(options: GuardOptions = {}): Promise<Guard> {
  guardOptions(options, 'options')
  const guard = await openGuard({ ...withoutNulls(options), workspace: absolute(options.workspace ?? '.') })
  return {
    operator: { ...checking(guard.operator, OPERATOR), tokens: checking(guard.operator.tokens, TOKENS) },
    session: checkedSessions(guard),
    close: () => guard.close(),
  }
}
