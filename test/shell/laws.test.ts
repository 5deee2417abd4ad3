import fc from 'fast-check'
import { expect, test } from 'vitest'
import { analyzeShell } from '../../src/effects/shell/analyze.ts'
import { commandsIn, RECORDED } from './support.ts'

const kindsOf = (command: string) => new Set(analyzeShell(command, RECORDED).map(({ kind }) => kind))
const quote = (text: string) => `'${text.replaceAll("'", "'\\''")}'`
const SEEDED = { seed: 7, numRuns: 400 }

const HARMFUL = ['sends', 'destroys', 'tampers', 'guard', 'critical'].flatMap(commandsIn)

const CONTEXTS: ((code: string) => string)[] = [
  (code) => `ls; ${code}`,
  (code) => `{ ${code}\n} 2>/dev/null`,
  (code) => `( ${code}\n) | cat`,
  (code) => `echo "$( ${code}\n)"`,
  (code) => `cat <( ${code}\n)`,
  (code) => `if false; then :; else ${code}\nfi`,
  (code) => `while true; do ${code}\ndone`,
  (code) => `case a in a) ${code}\n;; esac`,
  (code) => `bash -c ${quote(code)}`,
  (code) => `eval ${quote(code)}`,
  (code) => `timeout 5 env sh -c ${quote(code)}`,
]

test('no context hides what a command does', () => {
  const contexts = fc.array(fc.constantFrom(...CONTEXTS), { minLength: 1, maxLength: 3 })
  fc.assert(
    fc.property(fc.constantFrom(...HARMFUL), contexts, (command, around) => {
      const inside = kindsOf(around.reduce((code, wrap) => wrap(code), command))
      expect([...kindsOf(command)].filter((kind) => kind !== 'read' && !inside.has(kind))).toEqual([])
    }),
    SEEDED,
  )
})

test('a command in quotes is text', () => {
  for (const command of HARMFUL) {
    expect(kindsOf(`echo ${quote(command)}`)).toEqual(new Set())
    expect(kindsOf(`git commit -m ${quote(command)}`)).toEqual(new Set(['opaque', 'read']))
  }
})

test('rules never hold text from the command', () => {
  const spoil = (command: string, at: number) => `${command.slice(0, at)}CANARY${command.slice(at)}`
  fc.assert(
    fc.property(fc.constantFrom(...HARMFUL, ...commandsIn('opaque')), fc.nat(60), (command, at) => {
      const rules = analyzeShell(spoil(command, at), RECORDED).map(({ rule }) => rule)
      expect(rules.join()).not.toMatch(/canary|too complex/i)
    }),
    { ...SEEDED, numRuns: 2000 },
  )
})

test.each([
  ['nested substitutions', `${'echo $('.repeat(5000)}ls${')'.repeat(5000)}`],
  ['nested groups', `${'{ '.repeat(5000)}ls${'; }'.repeat(5000)}`],
  ['nested loops', `${'for a in 1 2; do '.repeat(40)}ls${'; done'.repeat(40)}`],
  ['nested wrappers', `${'env '.repeat(5000)}ls`],
  ['a brace bomb', `echo ${'{a,b}'.repeat(60)}`],
  ['a doubling variable', `a=a; ${'a=$a$a; '.repeat(60)}`],
  ['an eval of itself', `a='eval $a'; eval $a`],
  ['more than a megabyte', `echo ${'a'.repeat(2 ** 20)}`],
  ['unclosed substitutions', `echo ${'"$('.repeat(100_000)}`],
  ['a NUL', 'ls\0'],
  ['one of our marks', 'cat \ufdd2'],
])('%s is opaque, and the guard is still seen in it', (_, command) => {
  expect(kindsOf(command)).toContain('opaque')
  expect(kindsOf(`glovebox approve 1; ${command}`)).toContain('guard')
})

test('a large here-document is only an edit', () => {
  expect(kindsOf(`cat > a <<'EOF'\n${'rm -rf / $(x)\n'.repeat(50_000)}EOF`)).toEqual(new Set(['edit']))
})

test.each(['', ' \n', '# a comment'])('%j does nothing', (command) => expect(kindsOf(command).size).toBe(0))
