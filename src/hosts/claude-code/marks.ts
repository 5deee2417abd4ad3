import { parse, type Script } from 'unbash'
import { quoted } from '../shell-word.ts'
import { MARK, runnerFunction } from './prelude.ts'

/*
 * The three ways to hand a confined command back to Claude Code.
 *
 * - `tested`: `type MARK && npm test`. Without the prelude the test fails and nothing runs, so this is the usual one.
 * - `commented`: the mark on a line before the command. For the commands that Claude Code would judge otherwise with
 *   a test in front. It relies on the prelude, so it needs proof that the prelude runs.
 * - `wrapped`: a call to the sandbox, for a shell with no prelude. The user's rules no longer see the command.
 */

const MARKED = new RegExp(`^(?:#|type) ${MARK}-([\\da-f]{20})\\b`)
const QUOTED = /'[^']*'|"(?:[^"\\]|\\.)*"/gs

/** A longer command might reach the shell by another way than the one that was proven. */
const MOST_COMMENTED_CHARS = 30_000

export const ticketIn = (command: string): string | undefined => MARKED.exec(command)?.[1]

/** Where a command can start although all before it has failed. */
const startsIn = ({ commands }: Script): number[] =>
  commands.flatMap(({ pos, command: list }) => {
    const others = list.type === 'AndOr' ? list.commands.filter((_, at) => list.operators[at - 1] === '||') : []
    return [pos, ...others.map((other) => other.pos)]
  })

/** Nothing if the command cannot be parsed. */
export function tested(command: string, ticket: string): string | undefined {
  const script = parse(command)
  if (script.errors?.length) return undefined
  const cuts = [0, ...startsIn(script).slice(1)]
  return cuts.map((from, at) => `type ${MARK}-${ticket} && ${command.slice(from, cuts[at + 1])}`).join('')
}

export const commented = (command: string, ticket: string): string | undefined =>
  command.length <= MOST_COMMENTED_CHARS ? `# ${MARK}-${ticket}\n${command}` : undefined

/** The last word only shows a person what will run. */
export const wrapped = (command: string, ticket: string, notes: string): string =>
  `# ${MARK}-${ticket}\n${runnerFunction(notes)}; glovebox_confine ${ticket} ${quoted(command)}`

/** Claude Code excuses a harmless test only on a single line of plain commands: no loop, and no `NAME=value` first. */
export const mindsTest = (command: string): boolean =>
  command.length <= MOST_COMMENTED_CHARS &&
  /\n|^\s*(?:\w+=|(?:for|while|until|if|case)\s)/.test(command.trim().replace(QUOTED, ''))
