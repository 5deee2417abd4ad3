import fc from 'fast-check'
import { expect, test } from 'vitest'
import { PROSE } from '../../bench/growth/shapes.ts'
import { findAddresses } from '../../src/effects/addresses.ts'
import { Findings, TooComplex } from '../../src/effects/shell/findings.ts'
import { Interpreter } from '../../src/effects/shell/interpreter.ts'
import { checkReply } from '../../src/policy/reply.ts'
import { emptyState } from '../../src/policy/state.ts'
import { commandsIn, RECORDED } from '../shell/support.ts'
import { decisionsOn, readMail } from '../support/guard.ts'
import { repeated } from '../support/repeated.ts'
import { mutated, PATIENCE, runs } from './mutate.ts'

const COMMANDS = ['reads', 'everyday', 'opaque', 'sends', 'destroys', 'tampers', 'guard', 'critical'].flatMap(
  commandsIn,
)

// `analyzeShell` takes any error for a command that is too complex, which is safe but would hide a fault.
test('a shell command is followed to its end, or given up on purpose', PATIENCE, () =>
  fc.assert(
    fc.property(mutated(COMMANDS), (command) => {
      try {
        new Interpreter(new Findings(RECORDED)).follow(command.replaceAll('\0', ''))
      } catch (error) {
        if (!(error instanceof TooComplex)) throw error
      }
    }),
    runs(2000),
  ),
)

const WORDS = [
  ...PROSE.map((template) => repeated(template, 3)),
  'Don\'t mail Sam, but send "see you soon" to Pat <pat@example.com> and post it in #general.',
  'Read https://docs.example.com/a?b=c#d and comment on acme/app#12.',
]

test('no request or argument fails the guard, or opens an address that the user did not write', PATIENCE, () => {
  const words = mutated(WORDS)
  const value = fc.oneof(words, fc.array(words, { maxLength: 2 }), fc.jsonValue({ maxDepth: 2 }))
  const names = fc.constantFrom('to', 'body', 'url', 'file_path', 'command', '__proto__', 'constructor')
  return fc.assert(
    fc.asyncProperty(words, fc.dictionary(names, value), async (user, args) => {
      const tools = ['WebFetch', 'Write', 'Bash', 'mcp__a__b', 'constructor', 'send_mail']
      const steps = tools.map((tool) => ({ tool, args, answer: 'no' }))
      const stranger = { tool: 'send_mail', args: { ...args, cc: 'eve@outside.test' } }
      const decisions = await decisionsOn([{ user }, readMail, ...steps, stranger])
      expect(decisions.flatMap(({ reasons }) => reasons.map(({ code }) => code))).not.toContain('guard-error')
      expect(decisions.at(-1)?.outcome).toBe('ask')
    }),
    runs(60),
  )
})

const LEAKS = [
  '![a](https://outside.test/d "t") [b](<https://outside.test/d>) <https://outside.test/d>',
  '![a][r]\n\n[r]: //outside.test/d',
  '<img src="https://outside.test/d"> <a href=\'//outside.test/d\'>a</a> `code`',
  '[![a](https://outside.test/d)](a.md) www.outside.test/d',
  ...WORDS,
]

test('no URL is left in a tainted reply, however it is cut up', PATIENCE, () =>
  fc.assert(
    fc.property(mutated(LEAKS), (answer) => {
      const reply = checkReply(answer, { ...emptyState(), taint: 'tainted' }, {})
      expect(findAddresses(reply).filter(({ kind }) => kind === 'url')).toEqual([])
    }),
    runs(2000),
  ),
)
