import type { Act, Places } from '../acts.ts'
import { Actor } from './actor.ts'
import { Findings, TooComplex } from './findings.ts'
import { Interpreter } from './interpreter.ts'
import { withoutMarks } from './marks.ts'
import { checkCode } from './mentions.ts'

const MAX_LENGTH = 1024 * 1024

function follow(source: string, findings: Findings): Findings {
  try {
    if (source.length > MAX_LENGTH) throw new TooComplex()
    findings.trace(findings.places.cwd)
    new Interpreter(findings).follow(source)
  } catch {
    findings.opaque('too complex to follow')
    checkCode(source.slice(0, MAX_LENGTH), new Actor(findings, 'too complex to follow', [findings.places.cwd]))
  }
  return findings
}

/**
 * What a shell command would do, worked out without running any of it. No acts means that it is harmless. Whatever is
 * not proven is `opaque`, and so is any command that the analysis itself fails on.
 */
export function analyzeShell(command: string, places: Places): Act[] {
  // Shells disagree about NUL: some drop it, and others stop there.
  const source = withoutMarks(command).replaceAll('\0', '')
  let findings = follow(source, new Findings(places))
  // A loop or a background job can use a link, or match a file, that is made further on in the text.
  const { links, copies, written } = findings
  if (links.size + copies.size > 0 || (findings.matchedFiles && written.size > 0)) {
    findings = follow(source, new Findings(places, findings))
  }
  if (source !== command) findings.opaque('unreadable characters')
  return findings.acts
}
