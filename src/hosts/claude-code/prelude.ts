import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { textIn, writeWhole } from '../../files.ts'
import { runnerOf } from '../confined/tickets.ts'

/*
 * Claude Code checks a rewritten command against the user's permission rules. Wrapped in a call to us, `npm test`
 * would match none of them: an allowed command would prompt, and a denied one would not be denied. So the command
 * keeps its words and only gains a mark. Claude Code sources the prelude below before it passes a command to `eval`,
 * and the prelude runs a marked command in the sandbox instead.
 */

export const MARK = 'glovebox-confine'

/** A shell function that runs a ticket's command, and then follows it into the folder where it ended. */
export function runnerFunction(notes: string): string {
  const run = `{ folder=$(${runnerOf(notes)} "$1" 3>&1 1>&4 4>&-); code=$?; } 4>&1`
  return `glovebox_confine() { local folder code; ${run}; [ -z "$folder" ] || builtin cd -- "$folder"; return $code; }`
}

/** Bash and zsh only, as Claude Code. The whole script is part of the string that it searches, so each pattern is spelt in a way that it does not match. */
const preludeOf = (notes: string): string => `
case \${BASH_EXECUTION_STRING:-\${ZSH_EXECUTION_STRING:-}} in
  *${MARK}"-"*)
    ${runnerFunction(notes)}
    eval() {
      case $1 in
        '# ${MARK}'-* | 'type ${MARK}'-*) set -- "\${1#*${MARK}"-"}"; glovebox_confine "\${1:0:20}" ;;
        *) builtin eval "$@" ;;
      esac
    } ;;
esac
`

export function installPrelude(envFile: string, notes: string): void {
  const prelude = preludeOf(notes)
  if (!textIn(envFile)?.includes(prelude)) appendFileSync(envFile, prelude)
  writeWhole(join(notes, 'prelude'), envFile)
}

export function hasPrelude(notes: string): boolean {
  const envFile = textIn(join(notes, 'prelude'))
  return envFile !== undefined && textIn(envFile)?.includes(preludeOf(notes)) === true
}
