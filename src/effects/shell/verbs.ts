import { fitsPieces } from '../path-match.ts'
import type { PlainKind } from './actor.ts'
import type { Call, Handler } from './call.ts'
import { hostsIn } from './hosts.ts'
import { isLiteral, words } from './marks.ts'
import { type OptionList, type Options, parseOptions } from './options.ts'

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
  /** The first row that fits is used. */
  rows: readonly Row[]
  otherwise: Row[0]
}

interface Spelling {
  text: string
  /** For each word, its alternatives, each as the pieces between its stars. */
  steps: (string[][] | '...' | '$')[]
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
        .map((word) => (word === '...' || word === '$' ? word : word.split('|').map((it) => it.split('*')))),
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
      const fits = (operand: string | undefined) => operand !== undefined && step.some((it) => fitsPieces(it, operand))
      while (skipping && at < operands.length && !fits(operands[at])) at++
      if (!fits(operands[at++])) return undefined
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

export function perform(call: Call, effect: Effect): void {
  if (effect === 'send') call.send(hostsIn(call.args))
  else if (effect === 'opaque') call.opaque()
  else if (effect === 'runner') call.runner()
  else if (effect !== 'none') call.act(effect)
}

/** A command that does the same whatever its arguments. */
export const always =
  (...effects: Effect[]): Handler =>
  (call) => {
    for (const effect of effects) perform(call, effect)
  }

/** Checks the claim that a subcommand only looks. Returns whether it holds. */
export function onlyLooks(call: Call, options: Options, remote: boolean): boolean {
  const sure = !options.unlisted && !options.computed
  if (remote && (!call.args.every(isLiteral) || hostsIn(call.args).length > 0)) perform(call, 'send')
  if (!sure) call.opaque(`${call.rule} with an unknown option`)
  return sure
}

/** A command with subcommands. */
export function verbs({ options: list = '', rows, otherwise }: Verbs): Handler {
  let spellings: Spelling[] | undefined
  return (call) => {
    spellings ??= rows.flatMap(compile)
    const options = parseOptions(`--help --version ${list}`, call.args)
    if (call.args.length === 1 && options.has('--version', '--help'))
      return call.findings.unproven(`${call.name} --version`)
    call.apply(options)
    let [does, rest] = [otherwise, options.operands]
    for (const spelling of spellings) {
      const left = match(spelling, options)
      if (!left) continue
      call.rule = `${call.name} ${ruleOf(spelling, call.args)}`.trim()
      ;[does, rest] = [spelling.does, left]
      break
    }
    if (typeof does === 'function') return does(call, rest, options)
    for (const effect of [does].flat()) {
      if (effect === 'none' || effect === 'search') onlyLooks(call, options, effect === 'search')
      perform(call, effect)
    }
  }
}
