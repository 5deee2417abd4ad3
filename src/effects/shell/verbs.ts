import { fitsPieces } from '../path-match.ts'
import type { PlainKind } from './actor.ts'
import type { Call, Handler } from './call.ts'
import { hostsIn } from './hosts.ts'
import { isLiteral, words } from './marks.ts'
import { lists, type OptionList, type Options, parseOptions } from './options.ts'

/** `none` and `search` are claims of harmlessness, so they hold only if every option is listed and nothing is computed. */
export type Effect = PlainKind | 'none' | 'send' | 'opaque' | 'runner'

/** Gets the operands that follow the matched words. */
export type Action = (call: Call, rest: string[], options: Options) => void

/**
 * What a subcommand does, and its spellings with commas between them. In a spelling, `a|b` is either word, `*` is any
 * part of a word, `...` is any number of words, `$` is the end, and an option must be present.
 */
export type Row = readonly [does: Effect | readonly Effect[] | Action, spellings: string]

export interface Verbs {
  options?: OptionList
  /** The options that may also come before the subcommand. */
  global?: OptionList
  /** The first row that fits is used. */
  rows: readonly Row[]
  otherwise: Row[0]
}

/** The alternatives for one word: those that are spelt out, and the others as the pieces between their stars. */
interface Word {
  plain: Set<string>
  starred: string[][]
}

function wordOf(spelling: string): Word {
  const all = spelling.split('|')
  return { plain: new Set(all), starred: all.filter((it) => it.includes('*')).map((it) => it.split('*')) }
}

const fits = ({ plain, starred }: Word, operand: string | undefined): boolean =>
  operand !== undefined && (plain.has(operand) || starred.some((pieces) => fitsPieces(pieces, operand)))

interface Spelling {
  text: string
  steps: (Word | '...' | '$')[]
  options: string[][]
  does: Row[0]
}

function compile([does, spellings]: Row): Spelling[] {
  return spellings.split(',').map((spelling) => {
    const all = words(spelling)
    return {
      text: all.filter((word) => word !== '...' && word !== '$').join(' '),
      steps: all
        .filter((word) => !word.startsWith('-'))
        .map((word) => (word === '...' || word === '$' ? word : wordOf(word))),
      options: all.filter((word) => word.startsWith('-')).map((word) => word.split('|')),
      does,
    }
  })
}

/** The operands left over, if the spelling fits. */
function match({ steps, options }: Spelling, given: Options): string[] | undefined {
  const { operands } = given
  let at = 0
  let skipping = false
  for (const step of steps) {
    if (step === '...') skipping = true
    else if (step === '$') {
      if (at < operands.length) return undefined
    } else {
      while (skipping && at < operands.length && !fits(step, operands[at])) at++
      if (!fits(step, operands[at++])) return undefined
      skipping = false
    }
  }
  return options.every((names) => given.has(...names)) ? operands.slice(at) : undefined
}

/** A row's name for reasons: its spelling, narrowed to the alternatives that were used. */
function ruleOf({ text }: Spelling, args: readonly string[]): string {
  const narrow = (word: string) => word.split('|').find((it) => args.includes(it)) ?? word.split('|')[0]
  return text.split(' ').map(narrow).join(' ')
}

/** `gh pr create --help` sends nothing. It is confined all the same, in case the tool reads it otherwise. */
const asksForHelp = ({ args }: Call): boolean =>
  args.length <= 4 && /^(?:(?:[a-z][a-z\d-]* )*--help|--?version)$/.test(args.join(' '))

export function perform(call: Call, effect: Effect): void {
  if (effect === 'send' && !asksForHelp(call)) call.send(hostsIn(call.args))
  else if (effect === 'send' || effect === 'opaque') call.opaque()
  else if (effect === 'runner') call.runner()
  else if (effect !== 'none') call.act(effect)
}

/** A command that does the same whatever its arguments. */
export const always =
  (...effects: Effect[]): Handler =>
  (call) => {
    if (call.args.join(' ') === '--help') call.runner()
    else for (const effect of effects) perform(call, effect)
  }

/** Holds a subcommand to its claim that it only looks. */
function look(call: Call, options: Options, effect: 'none' | 'search'): void {
  if (effect === 'search' && (!call.args.every(isLiteral) || hostsIn(call.args).length > 0)) perform(call, 'send')
  if (options.unlisted || options.computed) call.opaque(`${call.rule} with an unknown option`)
  else perform(call, effect)
}

/** A command with subcommands. */
export function verbs({ options: list = '', global = '', rows, otherwise }: Verbs): Handler {
  const all = `--help --version ${global} ${list}`
  let spellings: Spelling[] | undefined

  function choose(call: Call, options: Options): [does: Row[0], rest: string[]] {
    if (call.args.length === 1 && options.has('--version', '--help')) return ['runner', []]
    spellings ??= rows.flatMap(compile)
    for (const spelling of spellings) {
      const rest = match(spelling, options)
      if (!rest) continue
      call.rule = `${call.name} ${ruleOf(spelling, call.args)}`.trim()
      return [spelling.does, rest]
    }
    return [otherwise, options.operands]
  }

  return (call) => {
    const options = parseOptions(all, call.args)
    const [does, rest] = choose(call, options)
    call.apply(options)
    // If the tool and we differ on whether an option takes a value, we differ on which word is the subcommand.
    const matched = options.operands.length - rest.length
    if (options.given.some(({ name, after }) => after < matched && !lists(global, name))) options.unlisted = true
    if (typeof does === 'function') does(call, rest, options)
    else {
      for (const effect of typeof does === 'string' ? [does] : does) {
        if (effect === 'none' || effect === 'search') look(call, options, effect)
        else perform(call, effect)
      }
    }
  }
}
