// The manual and the command line agree, in both directions.
import { Command } from 'commander'
import { expect, test } from 'vitest'
import { COMMANDS } from '../../src/cli/command-list.ts'
import { codeOf, PAGES, type Page } from './pages.ts'

/** Flags that the manual names on their own, and that belong to other programs. */
const FOREIGN_FLAGS = ['--add-dir', '--no-sandbox', '--pre', '--threads', '--yolo', '--only', '--quick', '--installed']

const program = new Command('glovebox').version('').enablePositionalOptions()
for (const name of Object.values(COMMANDS).flatMap(Object.keys)) {
  ;(await import(`../../src/cli/commands/${name}.ts`)).define(program.command(name))
}

const withAllBelow = (command: Command): Command[] => [command, ...command.commands.flatMap(withAllBelow)]
const commands = withAllBelow(program).slice(1)
const nameOf = (command: Command): string =>
  command.parent ? `${nameOf(command.parent)} ${command.name()}` : 'glovebox'
const child = (command: Command, word?: string) => command.commands.find((it) => it.name() === word)

/** `glovebox grants --json` is `glovebox grants list --json`. */
const defaultOf = (command: Command) => child(command, 'list') ?? command

function flagsOf(command: Command): string[] {
  const options = defaultOf(command).createHelp().visibleOptions(defaultOf(command))
  return options.flatMap(({ short, long }) => [short ?? [], long ?? []].flat())
}

/** Each use of the command on a page: after `glovebox`, or a span such as `approve ID --task`. Not the signing label. */
function usesIn(page: Page) {
  const named = codeOf(page).flatMap((line) => [
    ...line.matchAll(/(?<![\w.-])glovebox(?:\.cjs)? (?!receipt v\d)(?=([^|;&)`]*))/g),
  ])
  const bare = page.spans.filter((span) => /^[a-z]+ /.test(span) && child(program, span.split(' ')[0]))
  return [...named.map(([, rest]) => rest!), ...bare].map((text) => {
    // What is quoted, or comes after `--`, is another program's.
    const words = text
      .replace(/'[^']*'/g, 'TEXT')
      .replace(/ -- .*/, '')
      .split(/[\s[\]]+/)
    let command = program
    while (child(command, words[0])) command = child(command, words.shift())!
    const flags = words.filter((word) => /^--?[a-z]/.test(word))
    return { text, command, flags, stray: command.commands.length > 0 && /^[a-z]/.test(words[0] ?? '') }
  })
}

test.each(PAGES)('every command and flag in $page exists', (page) => {
  const wrong = usesIn(page).filter(
    ({ command, flags, stray }) => stray || flags.some((flag) => !flagsOf(command).includes(flag)),
  )
  expect(wrong.map(({ text }) => text)).toEqual([])

  const known = [...commands.flatMap(flagsOf), ...FOREIGN_FLAGS]
  const alone = page.spans.flatMap((span) => /^--[a-z][a-z-]*/.exec(span) ?? [])
  expect(alone.filter((flag) => !known.includes(flag))).toEqual([])
})

test('every command is in the manual, and each of its flags on a page that names it', () => {
  const pages = PAGES.map((page) => ({
    words: new Set(page.text.match(/--[a-z-]+|(?<= )-[a-z]\b/g)),
    named: usesIn(page).flatMap(({ command }) => [command, defaultOf(command), command.parent]),
  }))
  const undocumented = commands.flatMap((command) => {
    const naming = pages.filter(({ named }) => named.includes(command))
    if (naming.length === 0) return nameOf(command)
    return command.options
      .filter(
        ({ hidden, short, long }) => !hidden && !naming.some(({ words }) => words.has(long!) || words.has(short!)),
      )
      .map(({ long }) => `${nameOf(command)} ${long}`)
  })
  expect(undocumented).toEqual([])
})
