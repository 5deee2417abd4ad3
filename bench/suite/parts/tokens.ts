import assert from 'node:assert/strict'
import type { Token } from '../../../src/guard/api.ts'
import { bareCheck } from '../../floors.ts'
import { openWays } from '../interfaces.ts'
import { bareNode, configure, glovebox, load } from '../stage.ts'
import { compare } from '../table.ts'
import { sentence } from '../words.ts'

configure({ tools: { find_mail: { effect: 'read', args: { query: 'text' } } } })
const { deriveToken } = await load('glovebox/tokens')
const { ways, operator, close } = await openWays()

const issue = () => operator.tokens.issue({ tools: ['find_mail', 'echo'], depth: 16 })
const narrow = (token: Token) => deriveToken(token, { tools: ['find_mail'] })

async function chainOf(length: number): Promise<Token> {
  let token = await issue()
  while (token.chain.length < length) token = narrow(token)
  return token
}

function checks(count: number) {
  const all = Array.from({ length: count }, bareCheck)
  return { [`${count} bare Ed25519 check${count > 1 ? 's' : ''}`]: () => all.every((check) => check()) }
}

const BRIEFLY = { ms: 300 }
const root = await issue()
await compare('Issue, with its receipt', { library: issue }, checks(1), BRIEFLY)
await compare('Derive', { library: () => narrow(root) }, checks(1), BRIEFLY)

for (const length of [2, 16]) {
  const verify = { library: (token: Token) => operator.tokens.verify(token) }
  await compare(`Verify a new chain of ${length}`, verify, checks(length), { input: () => chainOf(length) })
  for (const { name, session: open } of ways) {
    const decider = async (token?: Token) => {
      const session = await open(`${name} ${token?.chain.length}`, { token })
      return async (query: string) => {
        const { outcome, message } = await session.decide({ tool: 'find_mail', args: { query } })
        assert.equal(outcome, 'allow', message)
      }
    }
    await compare(
      `Prove and decide, with a chain of ${length}`,
      { [name]: await decider(await chainOf(length)) },
      { 'the same with no token': await decider() },
      { input: sentence },
    )
  }
}
await close()

let files = 0
const COMMANDS = {
  issue: () => ['--tool', 'echo', '--out', `${++files}.token`],
  derive: () => ['1.token', '--out', `${++files}.token`],
  verify: () => [`${files}.token`],
}
for (const [verb, args] of Object.entries(COMMANDS)) {
  await compare(`token ${verb}`, { command: () => glovebox(['token', verb, ...args()]) }, bareNode, BRIEFLY)
}
