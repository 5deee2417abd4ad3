import { parse, type Script } from 'unbash'
import { quoted } from '../../shell-word.ts'
import { MARK, runnerFunction } from './prelude.ts'

/*
 * The two ways to hand a confined command back to Claude Code. Neither can run it unconfined.
 *
 * - `tested`: `type MARK && npm test`. Without the prelude the test fails and nothing runs.
 * - `wrapped`: a call to the sandbox, for a shell with no prelude. The user's rules no longer see the command.
 */

const MARKED = new RegExp(`^(?:#|type) ${MARK}-([\\da-f]{20})\\b`)

/** Claude Code excuses the test by itself only on a single line of plain commands, so setup adds this allow rule. */
export const TEST_RULE = `Bash(type ${MARK}-*)`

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
  const cuts = startsIn(script)
  const tests = cuts.map((from, at) => `type ${MARK}-${ticket} && ${command.slice(from, cuts[at + 1])}`).join('')
  // The mark has to come first, and Claude Code prompts for a test that a comment follows.
  const comments = command.slice(0, cuts[0])
  return comments.trim() === '' ? tests : `# ${MARK}-${ticket}\n${comments}${tests}`
}

/** The last word only shows a person what will run. */
export const wrapped = (command: string, ticket: string, notes: string): string =>
  `# ${MARK}-${ticket}\n${runnerFunction(notes)}; glovebox_confine ${ticket} ${quoted(command)}`
