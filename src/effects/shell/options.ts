import { TooComplex } from './findings.ts'
import { isArbitrary, LOOSE, mayBeOption, words } from './marks.ts'

/**
 * A command's options are listed in one string, such as `-nr -k= -o> --output> --compress-program!`. Letters may share
 * a dash. The last character says what follows the option:
 *
 * - nothing: it is a switch, though a long one may carry `=text`
 * - `=` a value, `?` a value only if attached
 * - `<` a file that it reads, `>` a file that it writes
 * - `!` a program that it runs, or anything else that puts the command beyond proof
 *
 * A lone `*` says that the options not listed are harmless too. A lone `+` says that options end at the first operand.
 */
export type OptionList = string

type Takes = '' | '=' | '?' | '<' | '>' | '!'

interface Grammar {
  options: Map<string, Takes>
  open: boolean
  ordered: boolean
  /** No option writes or runs anything, so it does not matter if a computed word is one. */
  inert: boolean
}

const MAX_OPTIONS = 1000
const grammars = new Map<OptionList, Grammar>()

function grammarOf(list: OptionList): Grammar {
  const known = grammars.get(list)
  if (known) return known
  const entries = words(list)
  const options = new Map<string, Takes>()
  for (const entry of entries.filter((it) => it.startsWith('-'))) {
    const takes = (/[=?<>!]$/.exec(entry)?.[0] ?? '') as Takes
    const name = takes ? entry.slice(0, -1) : entry
    for (const each of name.startsWith('--') ? [name] : [...name.slice(1)].map((it) => `-${it}`))
      options.set(each, takes)
  }
  const open = entries.includes('*')
  const grammar = { options, open, ordered: entries.includes('+'), inert: open && !/[>!]/.test(list) }
  grammars.set(list, grammar)
  return grammar
}

export class Options {
  readonly operands: string[] = []
  /** `after` is the number of operands that came before the option. */
  readonly given: { name: string; value: string; takes: Takes; after: number }[] = []
  /** An option is not in the list. */
  unlisted = false
  /** A computed word may be an option. */
  computed = false

  has(...names: string[]): boolean {
    return this.given.some(({ name }) => names.includes(name))
  }

  values(...names: string[]): string[] {
    return this.given.filter(({ name }) => names.includes(name)).map(({ value }) => value)
  }

  /** The last value given, which is the one that counts. */
  value(...names: string[]): string | undefined {
    return this.values(...names).at(-1)
  }
}

/** GNU tools and git accept any unambiguous start of a long option, so `--out` is `--output`. */
function inFull(name: string, { options }: Grammar): string {
  if (options.has(name)) return name
  const candidates = [...options.keys()].filter((option) => option.startsWith(name))
  return candidates.find((option) => /[<>!]/.test(options.get(option) ?? '')) ?? candidates[0] ?? name
}

export function parseOptions(list: OptionList, args: readonly string[]): Options {
  const grammar = grammarOf(list)
  const result = new Options()
  let at = 0

  /** Returns whether the option took a value. */
  const take = (name: string, attached: string | undefined): boolean => {
    if (result.given.length >= MAX_OPTIONS) throw new TooComplex()
    const takes = grammar.options.get(name)
    if (isArbitrary(name)) result.computed ||= !grammar.inert
    else if (takes === undefined && !grammar.open) result.unlisted = true
    const value = attached ?? (takes && takes !== '?' ? args[at++] : '') ?? ''
    if (value.includes(LOOSE)) result.computed = true
    result.given.push({ name, value, takes: takes ?? '', after: result.operands.length })
    return Boolean(takes)
  }

  let ended = false
  while (at < args.length) {
    const arg = args[at++] ?? ''
    if (ended) result.operands.push(arg)
    else if (arg === '--') ended = true
    else if (arg.startsWith('--')) {
      const equals = arg.indexOf('=')
      take(inFull(equals < 0 ? arg : arg.slice(0, equals), grammar), equals < 0 ? undefined : arg.slice(equals + 1))
    } else if (arg.startsWith('-') && arg.length > 1) {
      for (let index = 1; index < arg.length; index++)
        if (take(`-${arg[index]}`, arg.slice(index + 1) || undefined)) break
    } else {
      result.computed ||= !grammar.inert && mayBeOption(arg)
      result.operands.push(arg)
      ended = grammar.ordered
    }
  }

  return result
}

export const lists = (list: OptionList, name: string): boolean => grammarOf(list).options.has(name)
