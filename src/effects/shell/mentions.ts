import { locate } from '../paths.ts'
import type { Actor } from './actor.ts'
import { shown, words } from './marks.ts'

/** The guard's commands that only look. Every other one operates it, so a new command is protected from the start. */
export const GLOVEBOX_READS = new Set(words('scan fetch explain replay tools demo doctor confine run help'))

const GLOVEBOX_CALL =
  /\bglovebox\W{1,8}(?:approve|decline|clear|grants|ports|inbox|hook|serve|stop|setup|token|mcp|pending|sessions|audit|store)\b/i
const PATH_LIKE = /[\w.~/@+-]+/g
const WRITES = [
  /write|append|dump|unlink|remove|rename|replace|copy|symlink|truncate/i,
  /(?:[,=]\s*|open\()['"](?:[wa]b?\+?['"]|\+?>)/i, // A file's mode, Perl's included
  /(?<![=-])>\s*["']?[\w~$-]{0,64}[./]/, // A redirection to a path
  /\bprintf? [^;\n]{0,200}>/, // In awk, also one to a variable
]
/** Only these can be guard or steering files, which spares a look at the disk for each word of a long program. */
const MAY_BE_PROTECTED = /^[.~/]|\/\.|\.(?:md|json|ya?ml)$/i
const MAX_PATHS = 200

export const operatesGuard = (code: string): boolean => GLOVEBOX_CALL.test(code)

/** Reports the guard's files and the secrets among the arguments of a program that may do anything with them. */
export function checkArguments(args: readonly string[], actor: Actor): void {
  for (const arg of args) {
    const path = arg.replace(/^[\w-]+=/, '')
    if (path.startsWith('-') || path.length > 1024 || path.includes('\n')) continue
    for (const { file } of actor.targets(path)) {
      if (file.zone === 'guard') actor.act('guard', "a guard's file given to unseen code")
      else if (file.secret && !/\s/.test(path)) actor.findings.add({ kind: 'read', file, rule: actor.rule })
    }
  }
}

/** As in a sentence that a script adds to a README. */
function isOnlyInProse(path: string, code: string): boolean {
  const pieces = code.split(path).slice(0, -1)
  return pieces.every((before) => /\b(?:see|in|the|your|from|and|of) [`[]?$/i.test(before.slice(-8)))
}

/** Reports the protected files named in code that we cannot follow. A net for plain cases; the sandbox is the wall. */
export function checkCode(code: string, actor: Actor): void {
  if (operatesGuard(code) || code.includes('GLOVEBOX_HOME')) actor.act('guard', 'the guard named in unseen code')
  const paths = new Set<string>()
  for (const [token] of code.matchAll(PATH_LIKE)) {
    if (token.length < 256 && MAY_BE_PROTECTED.test(token) && paths.add(token).size >= MAX_PATHS) break
  }
  const writes = paths.size > 0 && WRITES.some((sign) => sign.test(code))
  for (const path of paths) {
    const file = locate(path, { ...actor.findings.places, cwd: shown(actor.cwds[0] ?? '/') })
    if (file.zone === 'guard') actor.act('guard', 'the guard named in unseen code')
    else if (file.zone === 'steering' && writes && !isOnlyInProse(path, code))
      actor.act('steer', 'a steering file named in code that writes')
  }
}
