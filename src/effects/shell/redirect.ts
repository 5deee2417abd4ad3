import type { Redirect, Redirection } from 'unbash'
import { Actor } from './actor.ts'
import { expandParts, expandText, expandWord } from './expand.ts'
import { blurred, UNKNOWN } from './marks.ts'
import type { Shell } from './shell.ts'

function openFile({ operator, descriptor }: Redirect, path: string, actor: Actor, silent: boolean): void {
  const duplicates = operator === '<&' || (operator === '>&' && /^(?:\d+-?|-)$/.test(path))
  // Once a file that was only read is the output, `> /dev/stdout` reopens it for writing.
  const aliasesOutput = descriptor?.type === 'FileDescriptor' && [1, 2].includes(descriptor.value) && operator === '<'
  if (aliasesOutput || (duplicates && !/^[12-]$/.test(path))) actor.unproven()
  if (duplicates) return
  if (operator.startsWith('<')) actor.read(path)
  if (silent && operator === '>') actor.wipe(path)
  else if (operator !== '<') actor.write(path)
}

/**
 * Records what redirections do, and sets the shell's standard input. Returns whether the command's output is sure to
 * arrive as it was printed. `silent` if it prints nothing, so that `>` only empties a file.
 */
export function redirect(redirections: readonly Redirection[], shell: Shell, silent = false): boolean {
  let intact = true
  for (const each of redirections) {
    const { descriptor } = each
    if (descriptor?.type === 'FileDescriptorVariable') shell.assign(descriptor.name, UNKNOWN)
    let input: string | undefined
    if (each.type === 'HereDoc') {
      const { parts, text } = each.body
      const escapes = !each.delimiter?.quoted && text.includes('\\')
      const body = parts ? expandParts(parts, shell) : escapes ? text.replace(/\\([$`\\])|\\\n/g, '$1') : text
      input = (each.operator === '<<-' ? body.replace(/(^|\n)\t+/g, '$1') : body).replace(/\n$/, '')
    } else if (each.type === 'HereString') input = each.target ? expandText(each.target, shell) : UNKNOWN
    else {
      const paths = each.target ? expandWord(each.target, shell) : []
      const actor = new Actor(shell.findings, 'redirection', shell.state.cwds)
      for (const path of paths) openFile(each, path, actor, silent)
      if (each.operator.startsWith('<')) input = blurred(...paths)
      const silencesErrors = descriptor?.type === 'FileDescriptor' && descriptor.value === 2 && paths[0] === '/dev/null'
      intact &&= silencesErrors && paths.length === 1
    }
    if (input !== undefined) shell.stdin = descriptor ? blurred(input) : input
  }
  return intact
}
